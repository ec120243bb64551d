/* The protocol: when a vehicle speaks, and what it makes of the answers. */
#include "lapwing_stages.h"

static lapwing_report report_of(lapwing_report_kind kind) {
    const lapwing_report report = {kind, LAPWING_HEALTHY, 0};
    return report;
}

bool lapwing_agent_init(lapwing_agent *agent, const lapwing_fleet_model *model, const lapwing_protocol *protocol,
                        int slot) {
    const bool is_slot = slot >= 0 && slot < LAPWING_SQUAD;
    memset(agent, 0, sizeof *agent);
    agent->model = model;
    agent->protocol = *protocol;
    agent->slot = (uint8_t)(is_slot ? slot : 0);
    return is_slot;
}

uint8_t lapwing_agent_verdict(const lapwing_agent *agent, int slot) {
    return slot >= 0 && slot < LAPWING_SQUAD ? agent->verdicts[slot] : LAPWING_HEALTHY;
}

float lapwing_agent_score(const lapwing_agent *agent) { return agent->score; }

/* Returns whether the window is settled. */
static bool close_window(lapwing_agent *agent) {
    const bool is_settled = lapwing_check_window(agent->readings, &agent->protocol.noise, agent->own);
    agent->track.gain = agent->own[0].gain;
    agent->track.sigma = agent->own[0].sigma;
    for (int k = 0; k < LAPWING_WINDOW; k++) {
        copy(agent->track.positions[k], agent->readings[k].position, 3);
        for (int slot = 0; slot < LAPWING_SQUAD; slot++) {
            agent->ranges[slot][k] = agent->readings[k].ranges[slot];
        }
    }
    agent->window++;
    memset(&agent->inquiry, 0, sizeof agent->inquiry);
    memset(agent->verdicts, LAPWING_HEALTHY, sizeof agent->verdicts);
    return is_settled;
}

static uint8_t neighbours_in_reach(const lapwing_agent *agent) {
    unsigned slots = 0;
    for (int slot = 0; slot < LAPWING_SQUAD; slot++) {
        const float *ranges = agent->ranges[slot];
        if (slot != agent->slot && ranges[LAPWING_WINDOW - 1] > 0.0f && lapwing_has_enough(ranges)) {
            slots |= 1u << slot;
        }
    }
    return (uint8_t)slots;
}

lapwing_report lapwing_agent_sense(lapwing_agent *agent, const lapwing_reading *reading, uint32_t now_ms,
                                   lapwing_packet *outgoing) {
    outgoing->length = 0;
    agent->readings[agent->filled++] = *reading;
    if (agent->filled < LAPWING_WINDOW) {
        return report_of(LAPWING_NO_REPORT);
    }
    agent->filled = 0;
    const bool is_settled = close_window(agent), is_periodic = agent->protocol.messaging == LAPWING_MESSAGING_PERIODIC;
    if (is_periodic) {
        lapwing_write_track(agent, 0, outgoing);
    }
    if (!is_settled) {
        return report_of(LAPWING_UNSETTLED);
    }
    lapwing_classify(&agent->model->trigger, agent->own, &agent->score, 1, agent->scratch);
    if (!(is_periodic || agent->score > agent->model->level)) {
        return report_of(LAPWING_QUIET);
    }
    lapwing_inquiry *inquiry = &agent->inquiry;
    inquiry->is_open = true;
    inquiry->deadline_ms = now_ms + agent->protocol.patience_ms;
    inquiry->retries_left = is_periodic ? 0 : agent->protocol.retries;
    inquiry->awaited = neighbours_in_reach(agent);
    if (!is_periodic && inquiry->awaited != 0) {
        lapwing_write_track(agent, inquiry->awaited, outgoing);
    }
    return report_of(LAPWING_ASKING);
}

static void hear(lapwing_inquiry *inquiry, int witness, lapwing_testimony testimony) {
    inquiry->testimonies[witness] = testimony;
    inquiry->heard |= (uint8_t)(1u << witness);
    inquiry->awaited &= (uint8_t)~(1u << witness);
}

void lapwing_agent_receive(lapwing_agent *agent, const uint8_t *bytes, size_t length, lapwing_packet *outgoing) {
    lapwing_message message;
    const bool is_readable = lapwing_read_message(bytes, length, &message);
    outgoing->length = 0;
    if (!is_readable || message.window != agent->window || message.sender == agent->slot) {
        return;
    }
    const float *ranges = agent->ranges[message.sender];
    const lapwing_noise_levels *noise = &agent->protocol.noise;
    if (message.kind == VERDICT_MESSAGE) {
        agent->verdicts[message.sender] = message.detail;
    } else if (message.kind == TESTIMONY_MESSAGE) {
        if (message.detail == agent->slot) {
            hear(&agent->inquiry, message.sender, message.testimony);
        }
    } else if (lapwing_has_enough(ranges)) {
        if (message.detail & 1u << agent->slot) {
            const lapwing_testimony testimony = lapwing_testify(&message.track, &agent->track, ranges, noise);
            lapwing_write_testimony(agent, message.sender, testimony, outgoing);
        } else if (message.detail == 0) {
            hear(&agent->inquiry, message.sender, lapwing_testify(&agent->track, &message.track, ranges, noise));
        }
    }
}

static lapwing_report diagnose(lapwing_agent *agent) {
    const lapwing_estimate joint[LAPWING_QUANTITIES] = {lapwing_weigh(agent->own[0], &agent->inquiry), agent->own[1],
                                                        agent->own[2]};
    float outputs[LAPWING_CLASSES];
    lapwing_classify(&agent->model->diagnoser, joint, outputs, LAPWING_CLASSES, agent->scratch);
    outputs[LAPWING_HEALTHY] += agent->model->caution;
    lapwing_report report = report_of(LAPWING_DIAGNOSED);
    for (uint8_t other = 1; other < LAPWING_CLASSES; other++) {
        report.fault_class = outputs[other] > outputs[report.fault_class] ? other : report.fault_class;
    }
    for (int slot = 0; slot < LAPWING_SQUAD; slot++) {
        if (agent->inquiry.heard & 1u << slot) {
            report.witnesses++;
        }
    }
    return report;
}

lapwing_report lapwing_agent_poll(lapwing_agent *agent, uint32_t now_ms, lapwing_packet *outgoing) {
    lapwing_inquiry *inquiry = &agent->inquiry;
    outgoing->length = 0;
    if (!inquiry->is_open || (inquiry->awaited != 0 && since(now_ms, inquiry->deadline_ms) < 0)) {
        return report_of(LAPWING_NO_REPORT);
    }
    if (inquiry->awaited != 0 && inquiry->retries_left > 0) {
        inquiry->retries_left--;
        inquiry->deadline_ms = now_ms + agent->protocol.patience_ms;
        lapwing_write_track(agent, inquiry->awaited, outgoing);
        return report_of(LAPWING_NO_REPORT);
    }
    const lapwing_report report = diagnose(agent);
    inquiry->is_open = false;
    agent->verdicts[agent->slot] = report.fault_class;
    if (report.fault_class != LAPWING_HEALTHY) {
        lapwing_write_verdict(agent, report.fault_class, outgoing);
    }
    return report;
}
