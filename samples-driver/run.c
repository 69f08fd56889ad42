/* Runs a sample that was built, and judges it by how it ended and by what it printed. */
#include "sample.h"

#include <string.h>

enum { EXIT_WAIVED = 2 };

static json_t *judge(step *run)
{
    const sd_outcome *outcome = &run->outcome;
    bool exited = outcome->ending == SD_EXITED;
    if (exited && outcome->code == EXIT_WAIVED)
        return plain_verdict("waived", "%s", run->waiver ? run->waiver : "it waived itself with status 2");

    if (run->failure && (!run->cause || outcome->code == 0))
        set_cause(run, sd_format("it reports a failed check"), run->failure);
    if (run->failure || !sd_succeeded(outcome))
        return step_failure(run, "fails");
    if (run->waiver)
        return plain_verdict("waived", "%s", run->waiver);
    return json_pack("{ss ss}", "status", "passed", "reproduce", run->reproduce);
}

static bool run_once(const sample *self, const char *executable, json_t *own_arguments)
{
    /* As ./name from its own folder, which is how a sample expects to find its data. */
    const char *name = basename(executable);
    sd_auto char *folder = sd_format("%.*s", (int)(name - executable - 1), executable);
    json_auto_t *arguments = json_pack("[s+]", "./", name);
    json_array_extend(arguments, own_arguments);

    auto_step run = run_step((sd_command){.arguments = arguments,
                                          .directory = folder,
                                          .environment = sd_config_optional(self->test, "run_environment"),
                                          .timeout = self->timeout},
                             &run_rules);
    json_auto_t *verdict = judge(&run);
    report_verdict(self->test, verdict);
    return strcmp(field(verdict, "status"), "failed") != 0;
}

void run_sample(const sample *self, const json_t *build)
{
    const char *status = field(build, "status"), *message = field(build, "message");
    const char *waiver = json_string_value(sd_config_optional(self->test, "waiver"));
    if (strcmp(status, "not_run") == 0) {
        report_verdict(self->test, build);
    } else if (strcmp(status, "passed") != 0) {
        sd_not_run(self->test, "the sample %s\n%s",
                   strcmp(status, "waived") ? "did not compile" : "has no target here", message);
    } else if (waiver) {
        sd_waive(self->test, "%s", waiver);
    } else {
        const json_t *runs = sd_config_optional(self->test, "runs");
        for (size_t i = 0; i < json_array_size(runs); i++)
            if (!run_once(self, field(build, "executable"), json_array_get(runs, i)))
                break;
    }
}
