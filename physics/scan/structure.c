#include "physics/scan/structure.h"

#include "physics/scan/forms.h"
#include "physics/scan/measurer.h"

#define AS_FORM(kind, name, form, tally) &(form),
const MeasurementForm *const measurement_forms[MEASUREMENT_KIND_COUNT] = {
    MEASUREMENT_KINDS(AS_FORM)};

void measure_item(const Task *task, int64_t item, char *scratch) {
    const StructureJob *job = (const StructureJob *)task->job;
    const Gauge gauge = job->gauge; // on the stack, the compiler knows that no store changes it
    Work work = {.item = item, .team = one_lane()};
    work.scratch = scratch;
    measure_sites(job, &gauge, &work);
}
