/* train.torch.Ddp: torchrun starts ddp.py, whose first rank prints the result. */
#include "parts/tool.h"

#include <string.h>

int main(int argc, char **argv)
{
    sd_test *test = sd_begin(argc, argv);
    json_auto_t *words = tool_words(test, "torchrun");
    add_word(words, "--standalone");
    add_word(words, "--nproc_per_node=%zu", sd_config_size(test, "processes"));
    add_word(words, "%s", sd_config_string(test, "payload"));
    add_word(words, "%s", argv[1]);
    sd_auto_outcome outcome = run_tool(test, words);

    bool heard = false;
    for (char *rest = outcome.reply.text, *line = NULL; !heard && (line = strsep(&rest, "\n"));)
        heard = sd_adopt(test, line);
    if (!sd_has_failed(test) && (!heard || !sd_succeeded(&outcome)))
        fail_by_tool(test, "the training did not end well", words, &outcome);
    return sd_end(test);
}
