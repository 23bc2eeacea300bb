// The frame of the page, the answer, and what was run.
#include "io/report/report.h"

#include <inttypes.h>

#include "io/export/draft.h"
#include "io/paths.h"
#include "io/report/sections.h"
#include "io/text_output.h"

static const char head[] =
    "<!DOCTYPE html>\n<html lang=\"en\"><head><meta charset=\"utf-8\">\n"
    "<meta name=\"viewport\" content=\"width=device-width,initial-scale=1\">\n"
    "<meta http-equiv=\"Content-Security-Policy\" "
    "content=\"default-src 'none'; img-src data:; style-src 'unsafe-inline'\">\n<style>\n"
    "body{font:16px/1.5 Helvetica,Arial,sans-serif;color:#20242b;background:#fff;"
    "max-width:1180px;margin:32px auto;padding:0 24px;overflow-wrap:anywhere}\n"
    "h1{font-size:30px;margin:0 0 8px}\n"
    "h2{font-size:21px;margin:40px 0 6px;padding-top:16px;border-top:1px solid #d8dce2}\n"
    "p{margin:10px 0 14px}section>p,figcaption{color:#58606c}figcaption{font-size:14px}\n"
    "a{color:#2166ac;white-space:nowrap}\n"
    "pre{font-size:14px;background:#f5f6f8;padding:14px 18px;border-radius:6px;overflow:auto}\n"
    ".figures{display:grid;grid-template-columns:repeat(auto-fill,minmax(min(440px,100%),1fr));"
    "gap:28px 40px;align-items:end}\n"
    "#lattices .figures:has(figure:nth-child(3)){"
    "grid-template-columns:repeat(auto-fill,minmax(300px,1fr))}\n"
    "#snapshots .figures{grid-template-columns:repeat(4,1fr);gap:20px 24px}\n"
    "#snapshots .key{font-size:14px}\n"
    "figure{margin:0;break-inside:avoid}svg{display:block;width:100%}\n"
    "img{display:block;max-width:100%}\n"
    ".key{margin:8px 0 0}.key span{display:inline-block;margin-right:16px}\n"
    ".key i{display:inline-block;width:13px;height:13px;border-radius:3px;vertical-align:-1px}\n"
    ".key .ramp{width:120px}\n"
    ".status span{display:inline-block;padding:2px 12px;margin-right:6px;border-radius:14px;"
    "background:#fdeccd}.status .converged{background:#d9f0e3}.status "
    ".absorbed{background:#e6e8ec}\n"
    "th{text-align:left;vertical-align:top;padding-right:24px;white-space:nowrap}\n"
    "@media print{figcaption a{display:none}pre{white-space:pre-wrap}}\n</style>\n";

void section_begin(Report *report, const char *id, const char *heading, const char *introduction) {
    FILE *stream = report->page.stream;
    fprintf(stream, "<section id=\"%s\"><h2>%s</h2>", id, heading);
    put_element(stream, "p", introduction);
    fputs("<div class=\"figures\">\n", stream);
}

void section_end(Report *report, int unplotted) {
    FILE *stream = report->page.stream;
    fputs("</div>", stream);
    if (unplotted > 0)
        fprintf(stream,
                "<p>%d more %s not plotted here. <code>kmc table</code> and <code>kmc "
                "summary</code> print them all.</p>",
                unplotted, unplotted == 1 ? "quantity is" : "quantities are");
    fputs("</section>\n", stream);
}

static void put_preformatted(FILE *stream, const char *text) {
    fputs("<pre>\n", stream); // browsers drop this first newline
    put_escaped(stream, text);
    fputs("</pre>\n", stream);
}

static void put_heading(Report *report) {
    FILE *stream = report->page.stream;
    const Results *results = report->results;
    const char *name = path_last_name(report->frames->provenance.source.path);
    fputs(head, stream);
    put_element(stream, "title", name);
    fputs("</head><body>\n", stream);
    put_element(stream, "h1", name);
    int counts[STATUS_COUNT] = {};
    for (int point = 0; point < results->point_count; point++)
        counts[results->statuses[point]]++;
    fputs("<p class=\"status\">", stream);
    for (int status = 0; status < STATUS_COUNT; status++) {
        if (counts[status] == 0)
            continue;
        fprintf(stream, "<span class=\"%s\">", status_names[status]);
        if (results->point_count > 1)
            fprintf(stream, "%d of %d points ", counts[status], results->point_count);
        fprintf(stream, "%s</span>", status_names[status]);
    }
    if (*results->approximation)
        put_element(stream, "span",
                    arena_format(&report->page.arena, "approximate: %s", results->approximation));
    fputs("</p>\n", stream);
}

static void put_answer(Report *report) {
    Capture answer;
    capture_begin(&answer, &report->page.arena);
    print_answer(answer.stream, report->results);
    fputs("<section id=\"answer\"><h2>Answer</h2>", report->page.stream);
    put_preformatted(report->page.stream, capture_end(&answer, &report->page.arena));
    fputs("</section>\n", report->page.stream);
}

static void put_row(FILE *stream, const char *name, const char *value) {
    fprintf(stream, "<tr><th>%s</th>", name);
    put_element(stream, "td", value);
    fputs("</tr>\n", stream);
}

static void put_provenance(Report *report) {
    FILE *stream = report->page.stream;
    Arena *arena = &report->page.arena;
    const Provenance *provenance = &report->frames->provenance;
    const ModelSource *source = &provenance->source;
    fputs("<section id=\"job\"><h2>What was run</h2><table>\n", stream);
    put_row(stream, "Model", source->path);
    for (int i = 0; i < source->override_count; i++)
        put_row(stream, "--set", source->overrides[i]);
    for (int i = 0; i < source->files->count; i++)
        put_row(stream, "Named file", source->files->items[i].path);
    put_row(stream, "Sweep points", arena_format(arena, "%d", report->results->point_count));
    put_row(stream, "Replicas", arena_format(arena, "%d", report->results->replicas));
    put_row(stream, "Seed", arena_format(arena, "%" PRIu64, provenance->seed));
    put_row(stream, "Method", provenance->method);
    put_row(stream, "Report made by", "kmc " KMC_VERSION);
    fputs("</table>\n", stream);
    put_preformatted(stream, source->text);
    for (int i = 0; i < source->files->count; i++) {
        if (source->files->items[i].is_included) {
            put_element(stream, "h3", source->files->items[i].path);
            put_preformatted(stream, source->files->items[i].text);
        }
    }
    fputs("</section>\n</body></html>\n", stream);
}

static bool write_page(const char *path, Report *report, Error *error) {
    Draft draft;
    if (!draft_open(&draft, path, error))
        return false;
    report->page.stream = draft.stream;
    report_arrange_points(report);
    put_heading(report);
    put_answer(report);
    report_ramp(report);
    report_arrhenius(report);
    report_sweep(report);
    report_series(report);
    report_structure(report);
    report_frequencies(report);
    bool ok = report_lattices(report, error) && report_snapshots(report, error) &&
              !report->frames->file.failed;
    put_provenance(report);
    arena_free(&report->page.arena);
    if (ok)
        return draft_publish(&draft, error);
    draft_discard(&draft);
    return false;
}

bool report_write(const char *path, const char *results_path, Error *error) {
    Results results;
    // A run may replace its results between the two. The second then has all rows of the first.
    bool ok = results_read(results_path, &results, error);
    if (ok) {
        FrameSource frames;
        ok = frames_open(&frames, results_path, error) &&
             (frames.model.point_count == results.point_count ||
              fail_system(error, "%s was replaced by another job. Try again", results_path)) &&
             write_page(path, &(Report){.results = &results, .frames = &frames}, error);
        frames_close(&frames);
    }
    results_free(&results);
    return ok;
}
