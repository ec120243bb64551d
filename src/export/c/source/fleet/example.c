/* A squad's loop. Each vehicle would run one agent; here four share a program, and a function is their radio.
 *
 * The sensors are made up: the vehicles fly circles, and the first one's position reads 5% high. */
#include <math.h>
#include <stdio.h>

#include "lapwing_model.h"

#define END_MS 9000u
#define RADIUS 8.0f    /* m */
#define TURN_RATE 0.5f /* rad/s */

static lapwing_agent agents[LAPWING_SQUAD];

static void broadcast(int sender, const lapwing_packet *packet) {
    for (int slot = 0; slot < LAPWING_SQUAD && packet->length > 0; slot++) {
        if (slot != sender) {
            lapwing_packet answer;
            lapwing_agent_receive(&agents[slot], packet->bytes, packet->length, &answer);
            broadcast(slot, &answer);
        }
    }
}

/* Metres and seconds, north-east-down. */
static lapwing_reading read_drivers(int slot, uint32_t now_ms) {
    const float spacing = 1.5f, period_s = LAPWING_PERIOD_MS / 1000.0f, speed = RADIUS * TURN_RATE;
    const float angle = TURN_RATE * (float)now_ms / 1000.0f + spacing * (float)slot, was = angle - TURN_RATE * period_s;
    const float gain = slot == 0 ? 1.05f : 1.0f;
    lapwing_reading reading = {
        /* position */ {gain * RADIUS * cosf(angle), gain * RADIUS * sinf(angle), gain * -5.0f},
        /* velocity */ {-speed * sinf(angle), speed * cosf(angle), 0.0f},
        /* force */
        {speed * (sinf(was) - sinf(angle)) / period_s, speed * (cosf(angle) - cosf(was)) / period_s, -9.80665f},
        /* ranges */ {0.0f}};
    for (int other = 0; other < LAPWING_SQUAD; other++) {
        reading.ranges[other] = 2.0f * RADIUS * fabsf(sinf(0.5f * spacing * (float)(other - slot)));
    }
    return reading;
}

static void announce(int slot, uint32_t now_ms, lapwing_report report) {
    static const char *const quantities[] = {"position", "velocity", "acceleration"};
    if (report.kind == LAPWING_DIAGNOSED && report.fault_class != LAPWING_HEALTHY) {
        const int quantity = (report.fault_class - 1) / 3, band = (report.fault_class - 1) % 3;
        printf("%lu ms: vehicle %d: %s is off by %d to %d%%, with %d witnesses\n", (unsigned long)now_ms, slot,
               quantities[quantity], 3 * band, 3 * band + 3, report.witnesses);
    }
}

int main(void) {
    lapwing_packet outgoing[LAPWING_SQUAD];
    for (int slot = 0; slot < LAPWING_SQUAD; slot++) {
        lapwing_agent_init(&agents[slot], &lapwing_uav, &lapwing_default_protocol, slot); /* lapwing_ugv for a rover */
    }
    for (uint32_t now_ms = 0; now_ms < END_MS; now_ms += LAPWING_PERIOD_MS) {
        for (int slot = 0; slot < LAPWING_SQUAD; slot++) {
            const lapwing_reading reading = read_drivers(slot, now_ms);
            lapwing_agent_sense(&agents[slot], &reading, now_ms, &outgoing[slot]);
        }
        for (int slot = 0; slot < LAPWING_SQUAD; slot++) {
            broadcast(slot, &outgoing[slot]);
            announce(slot, now_ms, lapwing_agent_poll(&agents[slot], now_ms, &outgoing[slot]));
            broadcast(slot, &outgoing[slot]);
        }
    }
    return 0;
}
