//! Tells a fault from a passing disturbance, by what came after its alarm.
//!
//! Healthy flights are full of things that break a relation for a moment: rotor wash near the ground, a filter
//! settling its heading, vibration that a slow log turns into a wobble. A fault either lasts or is gross.

use super::Kind;
use super::feed::is_judged;
use super::hindsight::{Episode, Hindsight};
use super::samples::silence_at;
use super::trial::Raised;
use crate::flight::statistics::{mean, median, quantile};
use crate::flight::{Channel, Context, Sensor, Span};
use crate::onboard::geometry::Vec3;
use crate::onboard::monitor::Symptom;
use crate::onboard::monitor::frame::TICK_S;
use crate::onboard::monitor::noise::{added_noise, neighbours_rise};
use crate::onboard::monitor::stand_in::difference;
use crate::onboard::monitor::suspects::BENDS_ATTITUDE;

/// A fault lasts this long, or half as long if the flight ends first.
const LASTING_S: f64 = 7.0;
/// A drift or a gain needs longer to tell from the approach of the ground.
const CREEPING_S: f64 = 13.0;
const SHORTEST_JUMP_S: f64 = 3.0;
/// Vibration comes and goes with the throttle, sometimes on one axis, so noise in the IMU must outlast that.
const LASTING_IMU_NOISE_S: f64 = 16.0;
/// A log can only show that something changed if it has this much flight before the change.
const HEALTHY_S: f64 = 6.0;
/// An attitude that a fault has bent takes this long to recover.
const SETTLING_S: f64 = 30.0;
/// The onset of its effects may be placed this much before its own.
const LEAD_S: f64 = 8.0;
/// A fitted shape must stand this far above the noise, in variances, and explain this share of what is seen.
const CLEAR: f32 = 30.0;
/// A gain is the easiest shape to find by chance.
const CLEAR_GAIN: f32 = 66.0;
const FITTING: f32 = 0.45;
/// The least bias, as a share of the fault size, and the least change of gain.
const LEAST_BIAS: f32 = 0.5;
const LEAST_TILT: f32 = 0.72;
const LEAST_GAIN: f32 = 0.18;
/// A gross error is this many times what the gap did in as long a time before.
const GROSS_OVER_WANDER: f32 = 6.0;

/// The multiple of the fault size at which an error is a fault whatever its shape and however brief.
fn gross(channel: Channel) -> f32 {
    match channel.sensor() {
        // A filter that doubts its heading swings it by tens of degrees.
        Sensor::Attitude if channel == Channel::Yaw => 25.0,
        Sensor::Attitude | Sensor::Gyro => 6.0,
        Sensor::Accel | Sensor::Gnss => 4.0,
        Sensor::Mag | Sensor::Baro | Sensor::Airspeed => 3.0,
    }
}

impl Episode {
    /// Whether this fault may have bent the attitude, and so have made the gap of another sensor that leans on it.
    pub fn may_have_caused(&self, other: &Self) -> bool {
        let leans = matches!(other.source.sensor, Sensor::Attitude | Sensor::Gyro | Sensor::Accel | Sensor::Mag)
            && !other.source.spare;
        let is_during = (self.span.start_s - LEAD_S..self.span.end_s + SETTLING_S).contains(&other.span.start_s);
        leans && is_during && self.source != other.source && self.source.bit() & BENDS_ATTITUDE != 0
    }

    /// Whether it shows in the samples themselves, so that no other sensor's fault can have feigned it.
    pub fn is_plain(&self) -> bool {
        matches!(self.kind, Kind::Stuck | Kind::Noise | Kind::Dropout)
    }
}

impl Hindsight<'_> {
    /// The fault that an alarm stands for, if any, given the faults found before it.
    pub fn verified(&self, raised: &Raised, earlier: &[Episode]) -> Option<Episode> {
        let episode = self.examine(raised, 0);
        if self.is_fault(raised, &episode, earlier) {
            return Some(episode);
        }
        // A plain step may fit a little worse than a gain or a drift, and yet stand where they do not.
        let best = episode.shape.filter(|shape| shape.kind != Kind::Bias && shape.clearness >= CLEAR)?;
        let step = Self { kinds: &[Kind::Bias], ..*self }.examine(raised, 0);
        (step.shape?.explained > 0.85 * best.explained && self.is_fault(raised, &step, earlier)).then_some(step)
    }

    fn is_fault(&self, raised: &Raised, episode: &Episode, earlier: &[Episode]) -> bool {
        let (sensor, seconds) = (episode.source.sensor, episode.span.seconds());
        let lasts = |needed_s: f64| seconds >= if episode.lasts { 0.5 * needed_s } else { needed_s };
        let flown_s: f64 =
            self.feed.judged.iter().map(|span| (episode.span.start_s - span.start_s).clamp(0.0, span.seconds())).sum();
        let has_baseline = self.params.anchored || flown_s >= HEALTHY_S;

        let may_be_bent = earlier.iter().any(|fault| fault.may_have_caused(episode));
        // A large fault may bring the vehicle down before it has had time to last.
        let is_cut_short = episode.lasts && (1.5..CREEPING_S).contains(&seconds) && episode.channel != Channel::Yaw;
        match episode.kind {
            _ if episode.is_later => false,
            Kind::Dropout => self.is_dropout(episode),
            Kind::Stuck => lasts(3.0) && self.recording.closed_s[raised.ticks.start] - episode.span.start_s > 0.3,
            Kind::Noise if matches!(sensor, Sensor::Gyro | Sensor::Accel) => {
                has_baseline && self.is_noise(episode, lasts(LASTING_IMU_NOISE_S))
            }
            Kind::Noise => self.is_noise(episode, lasts(LASTING_S) && has_baseline),
            Kind::Bias | Kind::Other if episode.channel == Channel::Yaw && self.may_be_aligning(episode, flown_s) => {
                false
            }
            Kind::Bias if raised.alarm.symptom == Symptom::Jumps && self.params.timing.has(Sensor::Gyro) => {
                self.is_jump(episode, has_baseline, may_be_bent)
            }
            _ if !has_baseline => false,
            // Tilt and drag are a rough witness, so with nothing better a bias must also have come as a step.
            Kind::Bias | Kind::Gain if sensor == Sensor::Attitude && !self.params.timing.has(Sensor::Gyro) => {
                let is_tilted = episode.offset.abs() >= LEAST_TILT * self.params.timing.fault_size(episode.channel)
                    && seconds >= LASTING_S;
                let is_clear =
                    episode.shape.is_some_and(|shape| shape.kind == Kind::Bias && shape.clearness >= 0.5 * CLEAR);
                is_clear && is_tilted && self.steps_itself(episode) && self.persists(episode)
                    || self.is_gross(raised, episode)
            }
            // What a bent attitude does to the other gaps creeps, so after such a fault only a sharp step is believed.
            _ if may_be_bent => self.is_step(episode, 0.7) && self.is_clear(episode),
            _ => self.is_clear(episode) || self.is_gross(raised, episode) || is_cut_short && self.is_step(episode, 2.0),
        }
    }

    /// Telemetry loses whole streams for a while, so there a silence must be long, and one sensor's alone.
    fn is_dropout(&self, episode: &Episode) -> bool {
        const TELEMETRY_GAP_S: f64 = 20.0;
        let (timing, seconds) = (&self.params.timing, episode.span.seconds());
        let period_s = f64::from(timing.period_s[episode.source.index()]);
        if timing.has(Sensor::Gyro) {
            return seconds >= if episode.lasts { 0.7 } else { 2.5 } + 4.0 * period_s;
        }
        let middle_s = episode.span.start_s + 0.5 * seconds;
        let others = Sensor::ALL.into_iter().filter(|&sensor| sensor != episode.source.sensor);
        let mut silences = others.filter_map(|sensor| Some(silence_at(self.feed.flight.stream(sensor, 0)?, middle_s)));
        seconds >= TELEMETRY_GAP_S / if episode.lasts { 2.5 } else { 1.0 }
            && silences.all(|silence| silence.seconds() < 0.5 * seconds)
    }

    /// Filters align their heading as they first climb a few metres, and older autopilots do not log that they did.
    fn may_be_aligning(&self, episode: &Episode, flown_s: f64) -> bool {
        const FIRST_CLIMB: (f64, f32) = (15.0, 8.0);
        let (flight, start_s) = (self.feed.flight, episode.span.start_s);
        let is_first_climb = || {
            let (height, take_off_s) = (flight.channel(Channel::BaroHeight, 0)?, self.feed.judged.first()?.start_s);
            let highest = |span: Span| quantile(height.within(span).values.iter().copied(), 1.0);
            let (now, before) =
                (highest(Span::new(start_s - 1.0, start_s + 1.0))?, highest(Span::new(take_off_s, start_s - 2.0))?);
            Some(now >= before && now - height.held_at(take_off_s)? < FIRST_CLIMB.1)
        };
        let logs_resets = self.params.limits.attitude_is_white || flight.context(Context::FilterResets).is_some();
        !logs_resets && (flown_s < FIRST_CLIMB.0 || is_first_climb() == Some(true))
    }

    /// Whether the channel itself stepped by the fitted offset.
    fn steps_itself(&self, episode: &Episode) -> bool {
        let Some(signal) = self.feed.flight.channel(episode.channel, 0) else { return false };
        let near = signal.within(Span::new(episode.span.start_s - 0.6, episode.span.start_s + 0.6)).values;
        let is_step = |four: &[f32]| {
            let [before, step, after] = [0, 1, 2].map(|index| (four[index + 1] - four[index]) / episode.offset);
            step - 0.5 * (before + after) > 0.6 && before.abs().max(after.abs()) < 0.45
        };
        near.windows(4).any(is_step)
    }

    /// Whether a gain below 1 also shows against the reading itself. Errors of the estimate alone look like one.
    fn shrinks_reading(&self, episode: &Episode) -> bool {
        const SMOOTH_TICKS: usize = 4;
        let (source, channel) = (episode.source, episode.channel);
        let ticks = self
            .recording
            .ticks(Span::new(episode.span.start_s - 1.0, episode.span.end_s.min(episode.span.start_s + 50.0)));
        let readings: Vec<f32> = ticks.clone().map(|tick| self.measured(source, channel, tick)).collect();
        let changes = |values: &[f32]| {
            let means: Vec<f32> =
                values.chunks(SMOOTH_TICKS).map(|chunk| mean(chunk.iter().copied()).unwrap_or(f32::NAN)).collect();
            means.windows(3).map(|three| three[2] - three[0]).collect::<Vec<f32>>()
        };
        let (readings, gaps) = (changes(&readings), changes(&self.gaps(source, channel, ticks, None)));
        let both = mean(readings.iter().zip(&gaps).map(|(reading, gap)| reading * gap));
        both.zip(mean(readings.iter().map(|reading| reading * reading)))
            .is_some_and(|(both, square)| both < -0.1 * square)
    }

    /// Whether the error came at once, unmistakably, and at this multiple of the fault size.
    pub fn is_step(&self, episode: &Episode, multiple: f32) -> bool {
        const UNMISTAKABLE: f32 = 150.0;
        episode.shape.is_some_and(|shape| shape.clearness >= UNMISTAKABLE) && self.leap(episode) >= multiple
    }

    /// How far the gap moves across the onset, in fault sizes.
    fn leap(&self, episode: &Episode) -> f32 {
        let (source, channel, start_s) = (episode.source, episode.channel, episode.span.start_s);
        let level = |from_s: f64, to_s: f64| {
            median(self.gaps(source, channel, self.recording.ticks(Span::new(start_s + from_s, start_s + to_s)), None))
        };
        let leap =
            level(0.3, 1.5).zip(level(-1.5, -0.3)).map(|(after, before)| difference(channel, after, before).abs());
        leap.unwrap_or(0.0) / self.params.timing.fault_size(channel)
    }

    /// Noise in one channel alone. Vibration shows in its neighbours too.
    fn is_noise(&self, episode: &Episode, lasts: bool) -> bool {
        const CALM_NEIGHBOURS: f32 = 1.7;
        let (source, channel) = (episode.source, episode.channel);
        let frames = &self.recording.frames[self.recording.ticks(episode.span)];
        let added = |share: f32| {
            quantile(frames.iter().map(|frame| added_noise(frame, source, channel.axis(), self.params)), share)
        };
        let neighbours = median(frames.iter().map(|frame| neighbours_rise(frame, source, channel.axis(), self.params)));
        let usual = self.params.limits.usual_roughness[usize::from(source.spare)][channel as usize];
        let stands_out = neighbours
            .zip(added(0.5))
            .is_some_and(|(rise, added)| rise < CALM_NEIGHBOURS || added > 2.0 * rise * usual);
        let threshold = self.params.limits.noise[usize::from(source.spare)][channel as usize];
        let is_shaken = matches!(source.sensor, Sensor::Attitude | Sensor::Gyro | Sensor::Accel);
        lasts && added(0.35) > Some(0.9 * threshold) && (!is_shaken || stands_out)
            || !is_shaken && episode.span.seconds() > 2.0 && added(0.5) > Some(3.0 * threshold)
    }

    /// A step of the attitude stands if nothing else in the flight is like it, or if the other witnesses saw it too.
    fn is_jump(&self, episode: &Episode, has_baseline: bool, may_be_bent: bool) -> bool {
        const UNRIVALLED: f32 = 3.0;
        const RARE: f32 = 1.25;
        let Some(shape) = episode.shape else { return false };
        let (size, seconds) = (self.params.timing.fault_size(episode.channel), episode.span.seconds());
        // A filter that is fed a bad sensor makes quick corrections of its own.
        let sharpness = self.sharpness(episode.channel, shape.onset) / if may_be_bent { 2.5 } else { 1.0 };
        let near = &self.recording.frames
            [self.recording.ticks(Span::new(episode.span.start_s - 0.3, episode.span.start_s + 0.3))];
        let rate = near.iter().map(|frame| frame.vector(Channel::GyroX).length()).fold(0.0, f32::max);
        // In a quick turn, one late or lost sample of the gyro is as much.
        let slip = 1.3 * rate * self.params.timing.period_s[Sensor::Gyro as usize];
        let sharpness = if shape.amount.abs() > slip { sharpness } else { 0.0 };
        let is_witnessed =
            has_baseline && seconds >= LASTING_S && shape.clearness >= CLEAR && shape.amount.abs() >= LEAST_TILT * size;
        // A gyro that has gone wrong makes steps too, but goes on disagreeing.
        shape.share >= FITTING
            && seconds >= SHORTEST_JUMP_S
            && (self.params.limits.attitude_is_white && shape.clearness >= CLEAR
                || sharpness >= UNRIVALLED
                || sharpness >= RARE && is_witnessed)
    }

    fn has_baro(&self, episode: &Episode) -> bool {
        let frames = &self.recording.frames[self.recording.ticks(episode.span)];
        median(frames.iter().map(|frame| f32::from(u8::from(frame.value(Channel::BaroHeight).is_finite()))))
            == Some(1.0)
    }

    fn is_clear(&self, episode: &Episode) -> bool {
        let Some(shape) = episode.shape.filter(|shape| shape.clearness >= CLEAR && shape.share >= FITTING) else {
            return false;
        };
        let size = self.params.timing.fault_size(episode.channel);
        let is_yaw = episode.channel == Channel::Yaw;
        let is_landing = self
            .feed
            .judged
            .iter()
            .any(|span| span.contains(episode.span.start_s) && span.end_s - episode.span.start_s < CREEPING_S);
        match episode.kind {
            _ if episode.span.seconds() < if episode.kind == Kind::Bias { LASTING_S } else { CREEPING_S } => false,
            _ if is_landing && !self.is_step(episode, LEAST_TILT) => false,
            _ if episode.source.sensor == Sensor::Attitude
                && self.params.timing.has(Sensor::Gyro)
                && shape.felt < 0.55 =>
            {
                false
            }
            // Without a barometer, the receiver's height and its vertical speed cannot be told from their usual wander.
            _ if matches!(episode.channel, Channel::GnssDown | Channel::GnssVelDown) && !self.has_baro(episode) => {
                false
            }
            Kind::Bias if episode.source.sensor == Sensor::Attitude && shape.amount.abs() < LEAST_TILT * size => false,
            // A position wanders by as much, given time.
            Kind::Bias if episode.channel.is_position() && self.leap(episode) < LEAST_TILT => false,
            Kind::Bias => !is_yaw && shape.amount.abs() >= LEAST_BIAS * size && self.persists(episode),
            Kind::Drift => {
                // A slower drift of the attitude is what a filter does as it learns its gyro's offset.
                let slowest = size
                    * if is_yaw {
                        0.45
                    } else if episode.source.sensor == Sensor::Attitude {
                        0.15
                    } else {
                        0.035
                    };
                // At speed, a slight error of course or of timing parts position from velocity.
                let frames = &self.recording.frames[self.recording.ticks(episode.span)];
                let speed =
                    median(frames.iter().map(|frame| frame.vector(Channel::GnssVelNorth).or(Vec3::ZERO).length()));
                let parting = speed.filter(|_| episode.source.sensor == Sensor::Gnss && episode.channel.is_position());
                shape.amount.abs() >= slowest + 0.025 * parting.unwrap_or(0.0)
                    && episode.offset.abs() >= size
                    && self.persists(episode)
            }
            Kind::Gain => {
                let changes = [shape.halves[0] - 1.0, shape.halves[1] - 1.0, shape.amount - shape.gain_before];
                let is_steady = changes.iter().all(|change| change / (shape.amount - 1.0) > 0.5);
                let was_right = (shape.gain_before - 1.0).abs() < 0.3;
                let is_borne_out =
                    shape.amount > 1.0 || episode.source.sensor != Sensor::Gyro || self.shrinks_reading(episode);
                is_steady
                    && was_right
                    && is_borne_out
                    && shape.amount > 0.35
                    && (shape.amount - 1.0).abs() >= LEAST_GAIN
                    && shape.clearness >= CLEAR_GAIN
            }
            _ => false,
        }
    }

    /// Whether the gap stays where a bias or a drift would put it. A fit alone may rest on one sharp edge.
    fn persists(&self, episode: &Episode) -> bool {
        const CHUNK_TICKS: usize = 20;
        let (source, channel, Span { start_s, end_s }) = (episode.source, episode.channel, episode.span);
        let around = self.recording.ticks(Span::new(start_s - 30.0, start_s + 30.0));
        let gaps = self.gaps(
            source,
            channel,
            around.clone(),
            episode.shape.filter(|shape| shape.unbent).map(|shape| shape.onset),
        );
        let gap = |tick: usize| gaps[tick - around.start];
        let chunks = |span: Span, from: f32| -> Vec<(f64, f32)> {
            let ticks: Vec<usize> =
                self.recording.ticks(span).filter(|&tick| is_judged(&self.recording.frames[tick])).collect();
            let level = |ticks: &[usize]| {
                Some((
                    self.recording.time_s[ticks[ticks.len() / 2]],
                    mean(ticks.iter().map(|&tick| difference(channel, gap(tick), from)))?,
                ))
            };
            ticks.chunks(CHUNK_TICKS).filter_map(level).collect()
        };
        let wanders = channel == Channel::Airspeed
            || episode.shape.is_some_and(|shape| shape.unbent)
            || channel.is_position()
            || channel.sensor() == Sensor::Attitude;
        let before = Span::new(start_s - if wanders { 6.0 } else { 30.0 }, start_s - 0.5);
        let anchor = self.known_anchor(source, channel).filter(|_| chunks(before, 0.0).len() < 2);
        let Some(anchor) = anchor.or(median(self.recording.ticks(before).map(gap))) else { return false };
        let expected = |time_s: f64| {
            if episode.kind == Kind::Drift { episode.drift_per_s * (time_s - start_s) as f32 } else { episode.offset }
        };
        let after = Span::new(
            start_s + if episode.kind == Kind::Drift { 0.3 * episode.span.seconds().min(30.0) } else { 0.5 },
            end_s.min(start_s + if episode.kind == Kind::Bias && wanders { 12.0 } else { 30.0 }),
        );
        quantile(chunks(after, anchor).into_iter().map(|(time_s, level)| level / expected(time_s)), 0.2) > Some(0.45)
    }

    /// Whether the gap, averaged over a second, moves far in the seconds around the alarm.
    fn is_gross(&self, raised: &Raised, episode: &Episode) -> bool {
        let channel = episode.channel;
        const SECOND: usize = (1.0 / TICK_S) as usize;
        let (source, alarm) = (raised.alarm.source, raised.ticks.start);
        let counts = |tick: &usize| self.recording.frames.get(*tick).is_some_and(is_judged);
        let gap = |tick: usize| self.measured(source, channel, tick) - self.predicted(source, channel, tick);
        let moved = |from: usize, seconds: usize| {
            let pairs = (from..from + SECOND)
                .filter(counts)
                .map(|tick| (tick, tick + seconds * SECOND))
                .filter(|pair| counts(&pair.1));
            mean(pairs.map(|(before, after)| difference(channel, gap(after), gap(before)))).map_or(f32::NAN, f32::abs)
        };
        let before = alarm.saturating_sub(4 * SECOND);
        let moves = [4, 5, 6, 7, 8].map(|seconds| moved(before, seconds));
        // It must have begun by the alarm, and hold for two seconds.
        let has_begun = moves[0].max(moved(before, 3)) > 0.25 * self.params.timing.fault_size(channel);
        let error = if has_begun {
            moves.windows(2).map(|two| (two[0] + 0.0 * two[1]).min(two[1] + 0.0 * two[0])).fold(0.0, f32::max)
        } else {
            0.0
        };
        let earlier = (before.saturating_sub(60 * SECOND)..before.saturating_sub(5 * SECOND)).step_by(SECOND);
        let wander = quantile(earlier.map(|from| moved(from, 5)), 0.8).unwrap_or(f32::INFINITY);
        error >= gross(channel) * self.params.timing.fault_size(channel) && error >= GROSS_OVER_WANDER * wander
    }
}
