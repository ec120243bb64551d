/* Prints "CHANNEL INSTANCE raised|confirmed|cleared STEP" as a monitor's alarms come and go, in a program that is linked with
 * --wrap=lapwing_take_step and --wrap=lapwing_monitor_init. */
#include <stdio.h>

#include "lapwing_model.h"
#include "test/lapwing_vectors.h"

static const lapwing_monitor *watched;

void __real_lapwing_monitor_init(lapwing_monitor *monitor, const lapwing_monitor_model *model);
bool __real_lapwing_take_step(const lapwing_step *step, const float *values);

void __wrap_lapwing_monitor_init(lapwing_monitor *monitor, const lapwing_monitor_model *model) {
    watched = monitor;
    __real_lapwing_monitor_init(monitor, model);
}

bool __wrap_lapwing_take_step(const lapwing_step *step, const float *values) {
    static lapwing_channel channels[LAPWING_SOURCES];
    static unsigned long taken;
    const unsigned before = lapwing_monitor_alarms(watched);
    const unsigned confirmed_before = lapwing_monitor_confirmed_alarms(watched);
    const bool passed = __real_lapwing_take_step(step, values);
    const unsigned changed = before ^ lapwing_monitor_alarms(watched);
    for (int source = 0; changed >> source != 0; source++) {
        const lapwing_alarm *alarm = lapwing_monitor_alarm(watched, (lapwing_source)source);
        if (changed & 1u << source) {
            channels[source] = alarm ? alarm->channel : channels[source];
            printf("%s %d %s %lu\n", lapwing_channel_name(channels[source]), source / LAPWING_SENSORS,
                   alarm ? "raised" : "cleared", taken);
        }
    }
    const unsigned fresh = lapwing_monitor_confirmed_alarms(watched) & ~confirmed_before;
    for (int source = 0; fresh >> source != 0; source++) {
        if (fresh & 1u << source) {
            const lapwing_alarm *alarm = lapwing_monitor_confirmed(watched, (lapwing_source)source);
            printf("%s 0 confirmed %lu\n", lapwing_channel_name(alarm->channel), taken);
        }
    }
    taken++;
    return passed;
}
