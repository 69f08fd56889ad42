/* gpu-burn as the load. It exits with 0 for a faulty GPU, and calls one OK that never started. */
#include "stress.h"
#include "tool.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

enum { SPARE_SECONDS = 180 /* for it to start and to end */ };

typedef struct {
    double gflops, errors;
    bool died;
} burn_state;

/* "50.0%  proc'd: 2261 (7150 Gflop/s) - 0 (0 Gflop/s)   errors: 0 - 0  (DIED!)   temps: …" */
static void read_progress(telemetry *watch, char *line, burn_state *states)
{
    char *rates = strstr(line, "proc'd:"), *errors = strstr(line, "errors:"),
         *temperatures = strstr(line, "temps:");
    if (!rates || !errors || !temperatures)
        return;
    *errors = *temperatures = '\0';
    errors += strlen("errors:");
    double share = strtod(line, NULL) / 100, duration = sd_config_number(watch->test, "duration_sec");
    for (int i = 0; i < watch->count && (rates = strchr(rates + 1, '(')) && errors; i++) {
        const char *own = strsep(&errors, "-");
        double gflops = strtod(rates + 1, NULL);
        if (gflops > 0 && share * duration > sd_config_number(watch->test, "warmup_sec"))
            tally_add(&watch->list[i].tflops, gflops / 1e3);
        states[i] = (burn_state){gflops, fmax(states[i].errors, strtod(own, NULL)),
                                 states[i].died || strstr(own, "DIED")};
    }
}

static void judge(telemetry *watch, const sd_outcome *outcome)
{
    burn_state states[MOST_GPUS] = {0};
    sd_auto char *copy = sd_format("%s", outcome->output.text);
    for (char *rest = copy, *line = NULL; (line = strsep(&rest, "\r\n"));)
        read_progress(watch, line, states);
    for (int i = 0; i < watch->count; i++) {
        sd_auto char *fine = sd_format("GPU %d: OK", i), *faulty = sd_format("GPU %d: FAULTY", i);
        const char *trouble = strstr(outcome->output.text, faulty) || states[i].errors > 0
                                  ? "found wrong results"
                              : states[i].died                      ? "lost its process"
                              : states[i].gflops <= 0               ? "did no work on it"
                              : !strstr(outcome->output.text, fine) ? "gave no verdict"
                                                                    : NULL;
        if (trouble)
            sd_fail(watch->test, SD_GENERIC_ERROR, "GPU %d: gpu-burn %s", watch->list[i].index, trouble);
    }
}

/* gpu-burn numbers the GPUs that it sees from 0, in the order of this list. */
static char *choose_gpus(telemetry *watch, const gpus *sensors)
{
    const json_t *chosen = sd_config_optional(watch->test, "device_ids");
    size_t wanted = chosen ? json_array_size(chosen) : (size_t)sensors->count;
    char *visible = sd_format("%s", "");
    for (size_t i = 0; i < wanted && i < MOST_GPUS; i++) {
        json_int_t index = chosen ? json_integer_value(json_array_get(chosen, i)) : sensors->list[i].index;
        const gpu *found = NULL;
        for (int j = 0; j < sensors->count; j++)
            found = sensors->list[j].index == index ? &sensors->list[j] : found;
        if (!found)
            sd_abort(watch->test, SD_CONFIG_ERROR, "there is no GPU %lld", index);
        watch->list[watch->count++] = (stressed){.index = found->index, .sensors = found};
        sd_auto char *earlier = visible;
        visible = sd_format("%s%s%d", earlier, i ? "," : "", found->index);
    }
    return visible;
}

void stress_with_gpu_burn(telemetry *watch, const gpus *sensors)
{
    sd_test *test = watch->test;
    double duration = ceil(sd_config_number(test, "duration_sec"));
    json_auto_t *words = tool_words(test, "gpu_burn");
    add_word(words, "-m");
    add_word(words, "%.0f%%", sd_config_number(test, "memory_pct"));
    if (sd_config_flag(test, "use_doubles"))
        add_word(words, "-d");
    if (sd_config_flag(test, "use_tensor_cores"))
        add_word(words, "-tc");
    add_word(words, "%.0f", duration);
    sd_auto char *visible = choose_gpus(watch, sensors),
                 *folder = sd_format("%s", sd_config_string(test, "gpu_burn"));
    *strrchr(folder, '/') = '\0'; /* it looks for its kernel in the working folder */
    json_auto_t *environment =
        json_pack("{ss ss}", "CUDA_VISIBLE_DEVICES", visible, "CUDA_DEVICE_ORDER", "PCI_BUS_ID");

    prepare_telemetry(watch);
    sd_catch_interrupts();
    start_telemetry(watch);
    sd_auto_outcome outcome = sd_run(&(sd_command){.arguments = words,
                                                   .environment = environment,
                                                   .directory = folder,
                                                   .timeout = duration + SPARE_SECONDS,
                                                   .grace = 2});
    stop_telemetry(watch);
    fwrite(outcome.output.text, 1, outcome.output.length, stderr);
    if (!sd_succeeded(&outcome))
        fail_by_tool(test, "the stress did not end well", words, &outcome);
    judge(watch, &outcome);
}
