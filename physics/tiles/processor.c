#include "physics/tiles/processor.h"

bool processor_mirror_tables(Processor *processor, const Compiled *compiled, Tables *tables,
                             Error *error) {
    *tables = compiled->tables;
    TableArray arrays[TABLE_ARRAY_COUNT];
    for (int i = table_arrays(compiled, tables, arrays); i--;)
        if (arrays[i].bytes &&
            !processor->mirror(processor, arrays[i].data, *arrays[i].data, arrays[i].bytes, error))
            return false;
    return true;
}
