/* Libraries that are opened only once a file needs them. Linking libzip and libsndfile, with the
 * codecs that they link in turn, would double the time of every short run of the command. */
#ifndef FILES_ON_DEMAND_H
#define FILES_ON_DEMAND_H

/* For a list of a library's functions: a struct's members, and their names in the same order. */
#define FUNCTION_POINTER(name) __typeof__(name) *name;
#define FUNCTION_NAME(name) #name,

/* Fills the struct `functions` from the first of the libraries that opens. Both lists end with
 * NULL. Reports a failure as one of the file at `path`, and returns an exit status. */
int open_on_demand(const char *path, const char *const *libraries, const char *const *names,
                   void *functions);

#endif
