/* hardware.dcgm.Diag: `dcgmi diag` of DCGM 3 and 4. */
#include "parts/tool.h"

#include <ctype.h>
#include <string.h>

/* By DCGM 4's names. A level also has the tests of those below it. */
static const struct {
    const char *name;
    size_t level;
} required[] = {{"software", 1},        {"memory", 2},         {"pcie", 2},   {"diagnostic", 3},
                {"targeted_stress", 3}, {"targeted_power", 3}, {"memtest", 4}};
enum { REQUIRED = sizeof required / sizeof *required };

typedef struct {
    sd_test *test;
    json_t *gpus;              /* a set of their numbers */
    json_t *covered[REQUIRED]; /* the same for each required test, with "all" for a result that names none */
    size_t passed;
} diagnosis;

static const char *text_of(const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

/* DCGM 3 has "Targeted Power" and "GPU Memory", and splits the software test into a whole category. */
static int requirement(const diagnosis *self, const char *category, const char *name)
{
    sd_auto char *plain = sd_format("%s", strcasecmp(name, "GPU Memory") == 0       ? "memory"
                                          : strcasecmp(category, "Deployment") == 0 ? "software"
                                                                                    : name);
    for (char *letter = plain; *letter; letter++)
        *letter = (char)(*letter == ' ' ? '_' : tolower((unsigned char)*letter));
    for (int i = 0; i < REQUIRED && sd_config_flag(self->test, "require_subtests"); i++)
        if (required[i].level <= sd_config_size(self->test, "diag_level") &&
            strcmp(required[i].name, plain) == 0)
            return i;
    return -1;
}

/* As in "0" or "0,1"; empty if the result is not a GPU's. */
static char *gpus_of(const json_t *result)
{
    static const char *const keys[] = {"gpu_ids", "gpu_id", "entity_id"};
    const char *group = text_of(result, "entity_group");
    for (size_t i = 0; i < sizeof keys / sizeof *keys && (!*group || strcmp(group, "GPU") == 0); i++) {
        const json_t *ids = json_object_get(result, keys[i]);
        if (json_is_integer(ids) || json_is_string(ids))
            return json_is_string(ids) ? sd_format("%s", json_string_value(ids))
                                       : sd_format("%lld", json_integer_value(ids));
    }
    return sd_format("%s", "");
}

static void add_gpus(json_t *set, const char *ids)
{
    sd_auto char *copy = sd_format("%s", ids);
    for (char *rest = copy, *id = NULL; (id = strsep(&rest, ", "));)
        if (isdigit((unsigned char)*id))
            json_object_set_new(set, id, json_true());
}

/* `warnings` is a string, or a list of strings or of objects. */
static const char *first_warning(const json_t *result)
{
    const json_t *warnings = json_object_get(result, "warnings");
    const json_t *first = json_is_array(warnings) ? json_array_get(warnings, 0) : warnings;
    return json_is_string(first) ? json_string_value(first) : text_of(first, "warning");
}

static void judge_result(diagnosis *self, const char *name, int needed, const json_t *result)
{
    const char *status = text_of(result, "status"), *warning = first_warning(result);
    sd_auto char *ids = gpus_of(result);
    sd_auto char *what = sd_format("%s%s%sDCGM's test %s: %s%s%s", *ids ? "GPU " : "", ids, *ids ? ": " : "",
                                   name, *status ? status : "no status", *warning ? ": " : "", warning);
    bool passed = strcasecmp(status, "Pass") == 0, warned = strcasecmp(status, "Warn") == 0;
    if (warned || (strcasecmp(status, "Skip") == 0 && needed < 0))
        sd_warn(self->test, "%s", what);
    else if (!passed)
        sd_fail(self->test, SD_GENERIC_ERROR, "%s", what);
    self->passed += passed || warned;
    add_gpus(self->gpus, ids);
    if (needed >= 0)
        add_gpus(self->covered[needed], ids);
    if (needed >= 0 && (!*ids || strcmp(required[needed].name, "software") == 0))
        json_object_set_new(self->covered[needed], "all", json_true());
}

static void judge_test(diagnosis *self, const char *category, const json_t *one)
{
    const char *name = text_of(one, "name");
    const json_t *results = json_object_get(one, "results"), *summary = json_object_get(one, "test_summary");
    int needed = requirement(self, category, name);
    bool named_failure = false;
    for (size_t i = 0; i < json_array_size(results); i++) {
        const json_t *result = json_array_get(results, i);
        if (!json_is_null(result)) /* DCGM 3 indexes them by GPU, and leaves holes */
            judge_result(self, name, needed, result);
        named_failure |= strcasecmp(text_of(result, "status"), "Fail") == 0;
    }
    if (!named_failure && strcasecmp(text_of(summary, "status"), "Fail") == 0)
        judge_result(self, name, needed, summary);
}

static void judge_coverage(diagnosis *self)
{
    for (int i = 0; i < REQUIRED; i++) {
        const char *id;
        json_t *unused;
        if (requirement(self, "", required[i].name) < 0 || json_object_get(self->covered[i], "all"))
            continue;
        if (!json_object_size(self->covered[i]))
            sd_fail(self->test, SD_GENERIC_ERROR, "DCGM's test %s did not run", required[i].name);
        else
            json_object_foreach (self->gpus, id, unused)
                if (!json_object_get(self->covered[i], id))
                    sd_fail(self->test, SD_GENERIC_ERROR, "GPU %s: DCGM's test %s did not run", id,
                            required[i].name);
    }
}

static size_t count_gpus(const diagnosis *self, const json_t *output)
{
    size_t listed = json_array_size(json_object_get(output, "GPU Device IDs")),
           named = json_object_size(self->gpus);
    return listed > named ? listed : named;
}

static void judge(sd_test *test, const json_t *output, const json_t *categories)
{
    diagnosis self = {.test = test, .gpus = json_object()};
    for (int i = 0; i < REQUIRED; i++)
        self.covered[i] = json_object();
    for (size_t i = 0; i < json_array_size(categories); i++) {
        const json_t *category = json_array_get(categories, i), *tests = json_object_get(category, "tests");
        for (size_t j = 0; j < json_array_size(tests); j++)
            judge_test(&self, text_of(category, "category"), json_array_get(tests, j));
    }
    judge_coverage(&self);
    sd_checked(test, self.passed);
    sd_metric(test, "hardware.dcgm_passed", (double)self.passed, "");
    if (count_gpus(&self, output))
        sd_metric(test, "hardware.dcgm_gpus", (double)count_gpus(&self, output), "");
    json_decref(self.gpus);
    for (int i = 0; i < REQUIRED; i++)
        json_decref(self.covered[i]);
}

int main(int argc, char **argv)
{
    sd_test *test = sd_begin(argc, argv);
    json_auto_t *words = tool_words(test, "dcgmi");
    add_word(words, "diag");
    add_word(words, "-r");
    add_word(words, "%zu", sd_config_size(test, "diag_level"));
    add_word(words, "-j");
    sd_auto_outcome outcome = run_tool(test, words);

    json_auto_t *output = json_within(outcome.reply.text);
    const json_t *root = json_object_get(output, "DCGM Diagnostic");
    root = root ? root : json_object_get(output, "DCGM GPU Diagnostic");
    const json_t *categories = json_object_get(root, "test_categories");
    const char *error =
        *text_of(root, "runtime_error") ? text_of(root, "runtime_error") : text_of(output, "runtime_error");
    if (*error)
        sd_fail(test, SD_SYSTEM_ERROR, "DCGM could not run: %s", error);
    if (json_array_size(categories))
        judge(test, output, categories);
    if (!sd_has_failed(test) && (!sd_succeeded(&outcome) || !json_array_size(categories)))
        fail_by_tool(test,
                     json_array_size(categories) ? "no test failed, and yet" : "no results that can be read",
                     words, &outcome);
    if (output && sd_config_flag(test, "json_output"))
        sd_detail(test, "hardware.dcgm_output", json_incref(output));
    return sd_end(test);
}
