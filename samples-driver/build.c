/* Builds a sample, unless an earlier build had the very same inputs. */
#include "files.h"
#include "sample.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

bool is_named_after(const sample *self, const char *executable)
{
    const char *name = basename(executable), *wanted = self->name;
    if (strcmp(name, wanted) == 0)
        return true;
    for (; *wanted; wanted++)
        if (*wanted != '_' && *wanted != *name++)
            return false;
    return !*name;
}

static bool still_holds(const sample *self, const json_t *earlier, const json_t *toolchain)
{
    bool passed = strcmp(field(earlier, "status"), "passed") == 0;
    if (strcmp(field(earlier, "stamp"), field(toolchain, "stamp")) != 0)
        return false;
    if (passed && access(field(earlier, "executable"), X_OK) != 0)
        return false;
    if (strcmp(field(earlier, "run"), field(toolchain, "run")) == 0)
        return true;
    if (!sd_config_flag(self->test, "reuse"))
        return false;

    /* A manifest can name headers that the stamp does not cover. CMake knows those that a build has read. */
    if (passed)
        return !self->uses_cmake || refresh_cmake_build(self);

    /* Only an error in the code comes again for certain: a timeout may not, and what was missing may be
     * there. */
    return json_is_true(json_object_get(earlier, "diagnosed")) && is_lasting_cause(field(earlier, "cause"));
}

static json_t *build_afresh(const sample *self, const json_t *toolchain)
{
    stage_sample(self);
    const char *manifest = self->uses_cmake ? "CMakeLists.txt" : "Makefile";
    sd_auto char *path = sd_format("%s/%s", self->source, manifest);
    if (access(path, F_OK) != 0)
        return plain_verdict("failed", "the sample has no %s", manifest);
    return self->uses_cmake ? build_with_cmake(self, toolchain) : build_with_make(self, toolchain);
}

json_t *build_sample(const sample *self)
{
    json_auto_t *toolchain = prepare_toolchain(self);
    json_t *problem = json_object_get(toolchain, "problem");
    if (problem)
        return json_incref(problem);

    sd_auto char *file = sd_format("%s/build.json", self->work);
    json_t *verdict = json_load_file(file, 0, NULL);
    require(self->test, sd_remove(file), file); /* a build that is cut short leaves no verdict */
    if (still_holds(self, verdict, toolchain)) {
        fputs("The earlier build stands, since none of its inputs has changed.\n", stderr);
    } else {
        json_decref(verdict);
        verdict = build_afresh(self, toolchain);
    }
    json_object_set(verdict, "stamp", json_object_get(toolchain, "stamp"));
    json_object_set(verdict, "run", json_object_get(toolchain, "run"));
    save_json(self->test, file, verdict);
    return verdict;
}
