/* What vehicles say to each other, as bytes. Numbers are little-endian.
 *
 * Each message starts with its kind, its sender's slot, the low byte of its window's number, and one byte that the kind
 * gives a meaning to. A track goes on with its gain, that gain's deviation and its first position as floats, and then
 * each step in millimetres as an int16_t. A testimony goes on with its five floats. */
#include "lapwing_stages.h"

#define HEADER_BYTES 4
#define NUMBERS 5
#define STEPS_START (HEADER_BYTES + 4 * NUMBERS)
#define STEP_M 0.001f
/* Beyond any field, and small enough to square twice. */
#define LARGEST_NUMBER 1e6f

static void put_byte(lapwing_packet *packet, uint32_t bits) { packet->bytes[packet->length++] = (uint8_t)bits; }

static void put_header(lapwing_packet *packet, const lapwing_agent *agent, uint8_t kind, uint8_t detail) {
    const uint8_t header[HEADER_BYTES] = {kind, agent->slot, agent->window, detail};
    memcpy(packet->bytes, header, HEADER_BYTES);
    packet->length = HEADER_BYTES;
}

static void put_numbers(lapwing_packet *packet, const float *numbers) {
    for (int i = 0; i < 4 * NUMBERS; i++) {
        put_byte(packet, bits_of(numbers[i / 4]) >> 8 * (i % 4));
    }
}

void lapwing_write_track(const lapwing_agent *agent, uint8_t wanted, lapwing_packet *packet) {
    const lapwing_track *track = &agent->track;
    float sent[3] = {track->positions[0][0], track->positions[0][1], track->positions[0][2]};
    const float numbers[NUMBERS] = {track->gain, track->sigma, sent[0], sent[1], sent[2]};
    put_header(packet, agent, TRACK_MESSAGE, wanted);
    put_numbers(packet, numbers);
    for (int k = 1; k < LAPWING_WINDOW; k++) {
        for (int axis = 0; axis < 3; axis++) {
            /* Each step is from what the receiver will have, so rounding does not add up. */
            const float steps = lapwing_round((track->positions[k][axis] - sent[axis]) / STEP_M);
            const float step = clamped(steps, (float)INT16_MIN, (float)INT16_MAX);
            sent[axis] += step * STEP_M;
            put_byte(packet, (uint32_t)(int32_t)step);
            put_byte(packet, (uint32_t)(int32_t)step >> 8);
        }
    }
}

void lapwing_write_testimony(const lapwing_agent *agent, uint8_t about, lapwing_testimony testimony,
                             lapwing_packet *packet) {
    const float numbers[NUMBERS] = {testimony.sound_gain, testimony.sound_sigma, testimony.faulty_gain,
                                    testimony.faulty_sigma, testimony.doubt};
    put_header(packet, agent, TESTIMONY_MESSAGE, about);
    put_numbers(packet, numbers);
}

void lapwing_write_verdict(const lapwing_agent *agent, uint8_t fault_class, lapwing_packet *packet) {
    put_header(packet, agent, VERDICT_MESSAGE, fault_class);
}

static bool numbers_from(const uint8_t *bytes, float *numbers) {
    for (int i = 0; i < NUMBERS; i++) {
        const uint8_t *at = bytes + HEADER_BYTES + 4 * i;
        numbers[i] = from_bits(at[0] | (uint32_t)at[1] << 8 | (uint32_t)at[2] << 16 | (uint32_t)at[3] << 24);
        if (!(fabsf(numbers[i]) < LARGEST_NUMBER)) {
            return false;
        }
    }
    return true;
}

static bool track_from(const uint8_t *bytes, lapwing_track *track) {
    float numbers[NUMBERS];
    if (!numbers_from(bytes, numbers)) {
        return false;
    }
    track->gain = numbers[0];
    track->sigma = numbers[1];
    copy(track->positions[0], numbers + 2, 3);
    const uint8_t *at = bytes + STEPS_START;
    for (int k = 1; k < LAPWING_WINDOW; k++) {
        for (int axis = 0; axis < 3; axis++, at += 2) {
            const int16_t step = (int16_t)(at[0] | (unsigned)at[1] << 8);
            track->positions[k][axis] = track->positions[k - 1][axis] + (float)step * STEP_M;
        }
    }
    return true;
}

static bool testimony_from(const uint8_t *bytes, lapwing_testimony *testimony) {
    float numbers[NUMBERS];
    if (!numbers_from(bytes, numbers)) {
        return false;
    }
    const lapwing_testimony said = {numbers[0], numbers[1], numbers[2], numbers[3], numbers[4]};
    *testimony = said;
    return smaller(said.sound_sigma, said.faulty_sigma) > 1e-9f && said.doubt >= 0.001f && said.doubt <= 0.999f;
}

bool lapwing_read_message(const uint8_t *bytes, size_t length, lapwing_message *message) {
    if (length < HEADER_BYTES || bytes[1] >= LAPWING_SQUAD) {
        return false;
    }
    message->kind = bytes[0];
    message->sender = bytes[1];
    message->window = bytes[2];
    message->detail = bytes[3];
    switch (message->kind) {
    case TRACK_MESSAGE:
        return length == LAPWING_MAX_PACKET_BYTES && track_from(bytes, &message->track);
    case TESTIMONY_MESSAGE:
        return length >= STEPS_START && testimony_from(bytes, &message->testimony);
    case VERDICT_MESSAGE:
        return message->detail < LAPWING_CLASSES;
    default:
        return false;
    }
}
