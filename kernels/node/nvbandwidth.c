/* hardware.nvbandwidth.Copy. The tool verifies its own copies, and exits with 0 also for a test that it
 * skips. */
#include "parts/tool.h"

#include <math.h>
#include <string.h>

typedef struct {
    const char *testcase, *metric;
    bool between_gpus;
} copy_test;

static const copy_test copy_tests[] = {
    {"host_to_device_memcpy_ce", "hardware.nvbandwidth_h2d", false},
    {"device_to_host_memcpy_ce", "hardware.nvbandwidth_d2h", false},
    {"device_to_device_memcpy_read_ce", "hardware.nvbandwidth_p2p", true},
    {0},
};

static bool has_text(const json_t *object, const char *key, const char *text)
{
    const char *found = json_string_value(json_object_get(object, key));
    return found && strcmp(found, text) == 0;
}

/* A column is a GPU, and a row the CPU or the GPU that reads from it. "N/A" is a pair without peer access. */
static size_t read_matrix(sd_test *test, const copy_test *copy, const json_t *matrix)
{
    size_t readings = 0;
    for (int row = 0; row < (int)json_array_size(matrix); row++) {
        const json_t *cells = json_array_get(matrix, (size_t)row);
        for (int column = 0; column < (int)json_array_size(cells); column++) {
            const json_t *cell = json_array_get(cells, (size_t)column);
            const char *text = json_string_value(cell);
            double value = text ? strtod(text, NULL) : json_number_value(cell);
            if (copy->between_gpus && (row == column || (text && strcmp(text, "N/A") == 0)))
                continue;
            json_t *part = sd_gpu_part(column);
            if (copy->between_gpus)
                json_object_set_new(part, "peer", json_integer(row));
            if (value <= 0)
                sd_fail(test, SD_GENERIC_ERROR, "GPU %d: nvbandwidth's %s has no figure", column,
                        copy->testcase);
            sd_reading(test, (sd_gauge){copy->metric, "GB/s", false}, part, value > 0 ? value : NAN);
            readings++;
        }
    }
    return readings;
}

static void judge(sd_test *test, const copy_test *copy, const json_t *testcases)
{
    const json_t *found = NULL;
    for (size_t i = 0; i < json_array_size(testcases); i++)
        found = has_text(json_array_get(testcases, i), "name", copy->testcase) ? json_array_get(testcases, i)
                                                                               : found;
    const char *status = json_string_value(json_object_get(found, "status"));
    if (copy->between_gpus && has_text(found, "status", "Waived"))
        return; /* no two GPUs have peer access */
    if (!has_text(found, "status", "Passed"))
        sd_fail(test, SD_GENERIC_ERROR, "nvbandwidth's %s: %s", copy->testcase,
                status ? status : "it did not run");
    else if (!read_matrix(test, copy, json_object_get(found, "bandwidth_matrix")))
        sd_fail(test, SD_GENERIC_ERROR, "nvbandwidth's %s has no figures", copy->testcase);
}

int main(int argc, char **argv)
{
    sd_test *test = sd_begin(argc, argv);
    json_auto_t *words = tool_words(test, "nvbandwidth");
    add_word(words, "-j");
    add_word(words, "-b");
    add_word(words, "%zu", sd_config_size(test, "nvbandwidth_buffer_mb"));
    add_word(words, "-i");
    add_word(words, "%zu", sd_config_size(test, "nvbandwidth_samples"));
    add_word(words, "-t");
    for (const copy_test *copy = copy_tests; copy->testcase; copy++)
        add_word(words, "%s", copy->testcase);
    sd_auto_outcome outcome = run_tool(test, words);

    json_auto_t *output = json_within(outcome.reply.text);
    const json_t *root = json_object_get(output, "nvbandwidth"),
                 *testcases = json_object_get(root, "testcases");
    if (!sd_succeeded(&outcome) || !testcases || json_object_get(root, "error"))
        fail_by_tool(test, "no results that can be trusted", words, &outcome);
    for (const copy_test *copy = copy_tests; testcases && copy->testcase; copy++)
        judge(test, copy, testcases);
    return sd_end(test);
}
