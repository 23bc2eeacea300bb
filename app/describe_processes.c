#include <math.h>
#include <string.h>

#include "app/describe.h"

typedef struct {
    double least, most;
} Range;

// Over sweep points and neighbour counts. Zeros are left out: there the event does not occur.
static Range rate_range(const Model *model, const Process *process) {
    Range range = {INFINITY, 0};
    for (int point = 0; point < model->point_count; point++) {
        const double *rates = model->points[point].values + process->rate.first;
        for (int i = 0; i < process->rate.length; i++)
            if (rates[i] > 0)
                range = (Range){fmin(range.least, rates[i]), fmax(range.most, rates[i])};
    }
    return range;
}

void describe_processes(FILE *stream, const Model *model) {
    const Process *end = model->processes + model->process_count;
    int width = (int)strlen("process");
    for (const Process *process = model->processes; process < end; process++)
        width = (int)fmax(width, (double)strlen(process->name));
    fprintf(stream, "%-*s  events per cell  rate\n", width, "process");
    for (const Process *process = model->processes; process < end; process++) {
        Range rate = rate_range(model, process);
        fprintf(stream, "%-*s  %15d  ", width, process->name, process->placement_count);
        if (rate.least < rate.most)
            fprintf(stream, "%.6g to ", rate.least);
        fprintf(stream, "%.6g", rate.most);
        if (process->law != LAW_CONSTANT)
            fprintf(stream, ", scaled by the %s law", process->law_name);
        fputc('\n', stream);
    }
}
