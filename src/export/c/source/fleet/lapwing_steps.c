/* Plays the test vectors to an agent. */
#include <string.h>

#include "lapwing_model.h"
#include "lapwing_vectors.h"

static lapwing_agent agent;
static lapwing_report report;
static lapwing_packet last_sent;

void lapwing_begin_steps(void) { lapwing_agent_init(&agent, &lapwing_uav, &lapwing_default_protocol, 0); }

static void sense(uint32_t now_ms, const float *values, lapwing_packet *outgoing) {
    lapwing_reading reading;
    memcpy(reading.position, values, sizeof reading.position);
    memcpy(reading.velocity, values + 3, sizeof reading.velocity);
    memcpy(reading.force, values + 6, sizeof reading.force);
    memcpy(reading.ranges, values + 9, sizeof reading.ranges);
    report = lapwing_agent_sense(&agent, &reading, now_ms, outgoing);
}

static void receive(const float *values, size_t length, lapwing_packet *outgoing) {
    uint8_t bytes[UINT8_MAX];
    for (size_t i = 0; i < length; i++) {
        bytes[i] = (uint8_t)values[i];
    }
    lapwing_agent_receive(&agent, bytes, length, outgoing);
}

static bool report_matches(int kind, const float *expected) {
    const float found[] = {(float)report.fault_class, (float)report.witnesses, lapwing_agent_score(&agent)};
    return lapwing_expect("report", found, expected, 3) && (int)report.kind == kind;
}

static bool packet_matches(const float *expected, size_t length) {
    float found[LAPWING_MAX_PACKET_BYTES];
    for (size_t i = 0; i < last_sent.length; i++) {
        found[i] = (float)last_sent.bytes[i];
    }
    return last_sent.length == length && lapwing_expect("packet", found, expected, (int)length);
}

bool lapwing_take_step(const lapwing_step *step, const float *values) {
    lapwing_packet outgoing;
    switch (step->op) {
    case LAPWING_OP_START_AGENT:
        last_sent.length = 0;
        return lapwing_agent_init(&agent, step->index == 0 ? &lapwing_uav : &lapwing_ugv, &lapwing_default_protocol,
                                  (int)values[0]);
    case LAPWING_OP_EXPECT_REPORT:
        return report_matches(step->index, values);
    case LAPWING_OP_EXPECT_SENT:
        return packet_matches(values, step->count);
    case LAPWING_OP_SENSE:
        sense(step->time, values, &outgoing);
        break;
    case LAPWING_OP_RECEIVE:
        receive(values, step->count, &outgoing);
        break;
    case LAPWING_OP_POLL:
        report = lapwing_agent_poll(&agent, step->time, &outgoing);
        break;
    default:
        return false;
    }
    if (outgoing.length > 0) {
        last_sent = outgoing;
    }
    return true;
}
