/* Private: the parts of an agent. Each has a source file of its name. */
#ifndef LAPWING_STAGES_H
#define LAPWING_STAGES_H

#include "lapwing_math.h"

#include "lapwing_fleet.h"

#define BAND_WIDTH 0.03f
#define LARGEST_GAIN (3.0f * BAND_WIDTH)

/* consistency: the evidence for a fault in each quantity. Returns whether one steady gain can explain the window. */
bool lapwing_check_window(const lapwing_reading *window, const lapwing_noise_levels *noise, lapwing_estimate *evidence);

/* broad: runs a classifier on the evidence for each quantity. */
void lapwing_classify(const lapwing_broad *broad, const lapwing_estimate *evidence, float *outputs, int count,
                      float *scratch);

/* witness: false if two vehicles were out of each other's reach for most of the window. */
bool lapwing_has_enough(const float *ranges);
lapwing_testimony lapwing_testify(const lapwing_track *subject, const lapwing_track *witness, const float *ranges,
                                  const lapwing_noise_levels *noise);
/* A vehicle's estimate of its position's gain, revised by whatever testimony reached it. */
lapwing_estimate lapwing_weigh(lapwing_estimate own, const lapwing_inquiry *inquiry);

/* message: what vehicles say to each other, as bytes. */
enum { TRACK_MESSAGE = 1, TESTIMONY_MESSAGE = 2, VERDICT_MESSAGE = 3 };

typedef struct {
    uint8_t kind, sender, window;
    /* A bit for each slot that should answer a track; the slot that a testimony is about; a verdict's class. */
    uint8_t detail;
    lapwing_track track;
    lapwing_testimony testimony;
} lapwing_message;

void lapwing_write_track(const lapwing_agent *agent, uint8_t wanted, lapwing_packet *packet);
void lapwing_write_testimony(const lapwing_agent *agent, uint8_t about, lapwing_testimony testimony,
                             lapwing_packet *packet);
void lapwing_write_verdict(const lapwing_agent *agent, uint8_t fault_class, lapwing_packet *packet);
/* False for anything that no agent would send. */
bool lapwing_read_message(const uint8_t *bytes, size_t length, lapwing_message *message);

#endif
