/* Finds every process that a child left behind, daemons included. */
#ifndef SD_DESCENDANTS_H
#define SD_DESCENDANTS_H

/* From now on, orphans below this process become its children. Those it already has are left alone. */
void sd_adopt_descendants(void);

/* Sends `signal` (0 for none) to each child that is ours, and returns their count. */
int sd_signal_children(int signal);

#endif
