/* What Tactus adds to Score-P's plugin interfaces.
 *
 * A plugin may export a second function, which returns a static struct. Set its size to sizeof;
 * any function may be NULL. Score-P never looks for it, so one binary serves both. */

#ifndef TACTUS_EXTENSION_H
#define TACTUS_EXTENSION_H

#include "host.h"

#ifdef __cplusplus
#define TACTUS_EXTERN extern "C"
#else
#define TACTUS_EXTERN extern
#endif

/* The heads of the second functions. */
#define TACTUS_SUBSTRATE_EXTENSION_ENTRY(name) \
    TACTUS_EXTERN const TACTUS_SubstrateExtension* TACTUS_SubstratePlugin_##name##_get_extension(void)
#define TACTUS_METRIC_EXTENSION_ENTRY(name) \
    TACTUS_EXTERN const TACTUS_MetricExtension* TACTUS_MetricPlugin_##name##_get_extension(void)

/* Tells the user of a problem, once for the job. Any thread may call it. */
typedef void (*TACTUS_Warn)(const char* message);

/* Both copy their strings. obstacle is NULL, or says why the metric cannot be measured here. */
typedef void (*TACTUS_AddFile)(void* context, const char* file, const char* description);
typedef void (*TACTUS_AddOffer)(
    void* context, const char* token, const char* description, const char* obstacle);

typedef struct TACTUS_SubstrateExtension {
    size_t size;
    /* Before init. Warn of the reason before init fails. */
    void (*set_warning_function)(TACTUS_Warn warn);
    /* In place of dump_manifest: adds each file that the plugin will write. */
    void (*get_manifest)(void* context, TACTUS_AddFile add);
    /* In place of write_data, on every rank. Returns false after putting the reason into error. */
    bool (*write)(const TACTUS_Host* host, const TACTUS_Sink* error);
    /* After init. False lets the governor switch short functions off. NULL is taken as true. */
    bool (*needs_every_visit)(void);
} TACTUS_SubstrateExtension;

typedef struct TACTUS_MetricExtension {
    size_t size;
    /* Before initialize. Warn of the reason before a call fails or a token gives no metric. */
    void (*set_warning_function)(TACTUS_Warn warn);
    /* The plugin has switched itself off, so its values are not to be reported. */
    bool (*has_failed)(void);
    /* A counter's values so far were extrapolated, as from one that is multiplexed. */
    bool (*is_scaled)(int32_t id);
    /* After initialize: adds each metric that a user could ask for. */
    void (*get_offers)(void* context, TACTUS_AddOffer add);
} TACTUS_MetricExtension;

#endif
