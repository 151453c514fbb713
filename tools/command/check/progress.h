/* One line on stderr that says what a long run is doing. Only a terminal gets it. */
#ifndef CHECK_PROGRESS_H
#define CHECK_PROGRESS_H

/* From any thread. */
void progress_show(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Wipes the line and keeps it away, so that whole lines can be printed between these. */
void progress_pause(void);
void progress_resume(void);

#endif
