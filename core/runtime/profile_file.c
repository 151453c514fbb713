#include "profile_file.h"

#include "core/base/error.h"
#include "core/shared/text.h"
#include "trace.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/file.h>
#include <unistd.h>

enum { EVENT_BYTES = 4 * TRACE_STEP_BYTES + 512 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static int file = -1, track_count;
static off_t length; /* up to the closing bracket */
static bool is_child;

static const char *chosen_path(void)
{
    const char *path = secure_getenv("ANYGPU_PROFILE");
    return path && *path ? path : NULL;
}

/* Empties the file, unless another process is writing it. */
static bool open_alone(const char *path)
{
    file = open(path, O_WRONLY | O_CREAT | O_CLOEXEC | O_NONBLOCK, 0666);
    if (file >= 0 && (flock(file, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK) &&
        ftruncate(file, 0) == 0)
        return true;
    int cause = errno;
    if (file >= 0)
        close(file);
    file = -1;
    errno = cause;
    return false;
}

/* Processes that run at once, such as MPI's ranks, add their ids to the name. */
static ag_status require_file(const char *path)
{
    if (file >= 0 || (!is_child && open_alone(path)))
        return AG_OK;
    char own[PATH_MAX + 16];
    snprintf(own, sizeof own, "%s.%d", path, (int)getpid());
    if ((is_child || errno == EWOULDBLOCK) && open_alone(own))
        return AG_OK;
    return FAIL(AG_ERR_FILE, "ANYGPU_PROFILE names '%.1000s', which is no file to write: %s", path,
                strerror(errno));
}

static void append_string(char *event, const char *before, const char *text)
{
    text_append(event, EVENT_BYTES, "%s\"", before);
    char *next = event + strlen(event);
    while (*text) {
        int bytes = text_is_control(text) ? 0 : text_character_bytes(text);
        if (*text == '"' || *text == '\\')
            *next++ = '\\';
        next = mempcpy(next, bytes ? text : "?", bytes ? bytes : 1);
        text += bytes ? bytes : 1;
    }
    memcpy(next, "\"", 2);
}

/* In microseconds, with a point whatever the locale. */
static void append_time(char *event, const char *name, double seconds)
{
    uint64_t nanoseconds = seconds > 0 ? (uint64_t)(seconds * 1e9) : 0;
    text_append(event, EVENT_BYTES, ",\"%s\":%" PRIu64 ".%03d", name, nanoseconds / 1000,
                (int)(nanoseconds % 1000));
}

/* The first two characters are left for what comes before the event. */
static void begin_event(char *event, const char *phase, int track)
{
    snprintf(event, EVENT_BYTES, ",\n{\"ph\":\"%s\",\"pid\":%d,\"tid\":%d", phase, (int)getpid(),
             track);
}

static ag_status write_event(const char *path, char *event)
{
    static const char ending[] = "\n]\n";
    TRY(require_file(path));
    event[0] = length ? ',' : '[';
    text_append(event, EVENT_BYTES, "}}%s", ending);
    ssize_t bytes = (ssize_t)strlen(event);
    if (pwrite(file, event, bytes, length) == bytes) {
        length += bytes - (ssize_t)strlen(ending);
        return AG_OK;
    }
    if (length && ftruncate(file, length) == 0 && pwrite(file, ending, strlen(ending), length) < 0)
        log_message(AG_LOG_ERROR, "the profile lacks its closing bracket");
    return FAIL(AG_ERR_FILE, "the profile '%.1000s' could not be written; is its disk full?", path);
}

ag_status profile_file_add_track(const ag_device *device, int *track)
{
    const char *path = chosen_path();
    *track = 0;
    if (!path)
        return AG_OK;
    char event[EVENT_BYTES], name[TRACE_STEP_BYTES] = "";
    text_append(name, sizeof name, "%s (%s)", device->id, device->name);
    pthread_mutex_lock(&lock);
    *track = ++track_count;
    begin_event(event, "M", *track);
    append_string(event, ",\"name\":\"thread_name\",\"args\":{\"name\":", name);
    ag_status status = write_event(path, event);
    pthread_mutex_unlock(&lock);
    return status;
}

void profile_file_write(int track, const ag_step *step)
{
    char event[EVENT_BYTES];
    begin_event(event, "X", track);
    append_time(event, "ts", step->start);
    append_time(event, "dur", step->seconds);
    append_string(event, ",\"name\":", step->description);
    append_string(event, ",\"args\":{\"implementation\":", step->implementation);
    text_append(event, sizeof event, ",\"bytes\":%" PRIu64, step->bytes);
    const char *path = chosen_path();
    pthread_mutex_lock(&lock);
    if (path && write_event(path, event) != AG_OK)
        log_message(AG_LOG_ERROR, "%s", ag_error_message());
    pthread_mutex_unlock(&lock);
}

void profile_file_after_fork(void)
{
    pthread_mutex_init(&lock, NULL);
    if (file < 0)
        return;
    close(file);
    file = -1;
    length = 0;
    is_child = true;
}
