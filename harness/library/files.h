/* Files and folders. A function that returns false or -1 leaves the cause in errno. */
#ifndef SD_FILES_H
#define SD_FILES_H

#include <dirent.h>
#include <stdbool.h>
#include <stddef.h>

bool sd_make_folders(const char *path);

/* Replaces `path` in one step, making its folders: a reader sees the old content or the new, whole. */
bool sd_write_file(const char *path, const char *content, size_t length);

/* Removes a file or a tree, without following links. A path that is not there counts as removed. */
bool sd_remove(const char *path);

/* A folder's entries in byte order, without "." and "..". Returns their count; see sd_free_listing. */
int sd_list(const char *path, struct dirent ***entries);
void sd_free_listing(struct dirent **entries, int count);

/* Locks the folder `path`, making it if need be, until the returned descriptor is closed. */
int sd_lock_folder(const char *path, bool wait);

#endif
