/* One vehicle's part in a fleet's diagnosis. example/example.c shows a squad's loop.
 *
 * An agent checks each window of its own readings with a small classifier, the trigger. Only on a yes does it use the
 * radio: it broadcasts its track, its neighbours compare that with the ranges that they measured, and a larger
 * classifier, the diagnoser, names the fault.
 *
 * Memory    All state is in a `lapwing_agent` that you own. There is no heap and no global state.
 * Time      Milliseconds on any clock, which may wrap. A squad's agents must take their first reading together.
 * Gaps      Give a reading every period, with NaN for a missing value. Its window is then reported as unsettled.
 * Radio     A call that has something to broadcast leaves it in `outgoing`. Otherwise it sets the length to 0. */
#ifndef LAPWING_FLEET_H
#define LAPWING_FLEET_H

#include <stddef.h>

#include "lapwing_fleet_model.h"
#include "lapwing_fleet_state.h"

#ifdef __cplusplus
extern "C" {
#endif

#define LAPWING_PERIOD_MS 100
#define LAPWING_MAX_PACKET_BYTES (24 + 6 * (LAPWING_WINDOW - 1))

/* Class 0 is healthy. Class 1 + 3 * quantity + band is a wrong gain in position (quantity 0), velocity (1) or
 * acceleration (2), of 0 to 3% (band 0), 3 to 6% (1) or 6 to 9% (2). */
#define LAPWING_HEALTHY 0
#define LAPWING_CLASSES 10

typedef struct {
    size_t length;
    uint8_t bytes[LAPWING_MAX_PACKET_BYTES];
} lapwing_packet;

typedef enum {
    LAPWING_NO_REPORT,
    /* The trigger said no. */
    LAPWING_QUIET,
    /* A reading jumped, as when a fault starts or ends, or was missing. The next window will tell. */
    LAPWING_UNSETTLED,
    /* The vehicle is waiting for its neighbours. */
    LAPWING_ASKING,
    LAPWING_DIAGNOSED
} lapwing_report_kind;

typedef struct {
    lapwing_report_kind kind;
    /* For LAPWING_DIAGNOSED: the class, and how many neighbours answered. */
    uint8_t fault_class;
    uint8_t witnesses;
} lapwing_report;

/* Starts an agent, or resets one. The model must outlive it. Returns false unless `slot` is from 0 to 3. */
bool lapwing_agent_init(lapwing_agent *agent, const lapwing_fleet_model *model, const lapwing_protocol *protocol,
                        int slot);

/* Takes the next reading, every LAPWING_PERIOD_MS. It reports at the end of each window. */
lapwing_report lapwing_agent_sense(lapwing_agent *agent, const lapwing_reading *reading, uint32_t now_ms,
                                   lapwing_packet *outgoing);

/* Takes a packet off the air. One that is malformed, stale or meant for another is ignored. Packets carry no checksum,
 * so the radio must drop those that noise has changed. */
void lapwing_agent_receive(lapwing_agent *agent, const uint8_t *bytes, size_t length, lapwing_packet *outgoing);

/* Asks again, or makes the diagnosis, when either is due. Call it after each packet and as time passes. */
lapwing_report lapwing_agent_poll(lapwing_agent *agent, uint32_t now_ms, lapwing_packet *outgoing);

/* The class that a slot, this vehicle's or another's, is known to have had in the last window. */
uint8_t lapwing_agent_verdict(const lapwing_agent *agent, int slot);

/* The trigger's latest output: near 0 when healthy and near 1 when faulty. */
float lapwing_agent_score(const lapwing_agent *agent);

#ifdef __cplusplus
}
#endif

#endif
