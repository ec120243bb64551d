//! Fits a suspect's signatures to the residuals.

use super::super::geometry::Vec3;
use super::motion::GRAVITY;
use super::relations::{RELATIONS, Relation};
use super::suspects::{Bend, Least, Signature, Suspect};
use super::views::VIEWS;

/// Side effects count for this much until the error's own effects are seen too.
const UNSUPPORTED_CREDIT: f32 = 0.6;
/// Relations that share a sensor share its noise, so together they count for at most this many of the loudest.
const MOST_WITNESSES: f32 = 1.3;
/// The relations that feel a wrong attitude.
const BENT_BY_ATTITUDE: u16 =
    Relation::Turn.bit() | Relation::Field.bit() | Relation::Accel.bit() | Relation::Tilt.bit();

/// The residuals of one view, in units of their thresholds.
#[derive(Clone, Copy, Debug)]
pub struct Scene {
    pub ratios: [Vec3; RELATIONS],
    /// One over each threshold; 0 where a relation has nothing to say.
    pub weights: [Vec3; RELATIONS],
    /// In earth axes.
    pub field: Vec3,
    pub force: Vec3,
}

/// The error that best explains a scene.
#[derive(Clone, Copy, Debug, Default)]
pub struct Fit {
    pub error: Vec3,
    /// The sum of squared ratios that it removes.
    pub explained: f32,
    /// The part of that which needs no spare.
    pub explained_alone: f32,
    /// At 1 or more, the error is both beyond the noise and large enough to matter.
    pub strength: f32,
}

/// How well one suspect explains every view.
#[derive(Clone, Copy, Debug, Default)]
pub struct Case {
    /// Compares suspects with each other.
    pub score: f32,
    pub strongest: Fit,
}

/// An error in units of the least that matters.
pub fn materiality(error: Vec3, least: &Least, view: usize) -> f32 {
    error.scaled(Vec3([1.0 / least[0][view], 1.0 / least[0][view], 1.0 / least[1][view]])).length()
}

impl Scene {
    /// For each relation that a signature shows in, the ratios that a unit error along each axis causes. Spares come last.
    #[inline]
    pub fn responses(&self, signature: &Signature) -> impl Iterator<Item = (Relation, [Vec3; 3])> {
        let bends = Vec3::AXES.map(|axis| match signature.bend {
            Bend::None => Vec3::ZERO,
            Bend::Along(share) => axis * share,
            Bend::Tilt(share) => axis.cross(self.force) * (share / (GRAVITY * GRAVITY)),
        });
        let bent = if signature.bend == Bend::None { 0 } else { BENT_BY_ATTITUDE };
        let shown_in = signature.effects.iter().fold(bent, |set, effect| set | effect.0.bit());
        Relation::members(shown_in).filter_map(move |relation| {
            let weights = self.weights[relation as usize];
            let factor = signature.effects.iter().find(|effect| effect.0 == relation).map_or(0.0, |effect| effect.1);
            let bent = match relation {
                _ if weights == Vec3::ZERO => return None,
                Relation::Turn => bends,
                Relation::Field => bends.map(|bend| bend.cross(self.field)),
                Relation::Accel | Relation::Tilt => bends.map(|bend| bend.cross(self.force)),
                _ => [Vec3::ZERO; 3],
            };
            Some((relation, core::array::from_fn(|axis| (bent[axis] + Vec3::AXES[axis] * factor).scaled(weights))))
        })
    }

    /// Least squares over the three axes of the error.
    fn fit(&self, signature: &Signature, view: usize) -> Fit {
        let (mut normal, mut pull) = ([Vec3::ZERO; 3], Vec3::ZERO);
        let (mut normal_alone, mut pull_alone, mut loudest) = (normal, pull, 0.0f32);
        for (relation, response) in self.responses(signature) {
            let ratios = self.ratios[relation as usize];
            for axis in 0..3 {
                pull[axis] += response[axis].dot(ratios);
                normal[axis] += Vec3(response.map(|other| response[axis].dot(other)));
            }
            loudest = loudest.max(ratios.dot(ratios));
            if !relation.is_spare() {
                (normal_alone, pull_alone) = (normal, pull);
            }
        }
        let error = solve(normal, pull);
        let (explained, size) = (error.dot(pull), materiality(error, &signature.least, view));
        let kept = Vec3(normal_alone.map(|row| row.dot(error)));
        let strength = explained.min(MOST_WITNESSES * loudest).min(size * size);
        Fit { error, explained, explained_alone: error.dot(pull_alone * 2.0 - kept), strength }
    }
}

/// Solves a symmetric system. An axis that nothing sees comes out as zero.
fn solve(mut matrix: [Vec3; 3], target: Vec3) -> Vec3 {
    let trace = matrix[0][0] + matrix[1][1] + matrix[2][2];
    if trace <= 0.0 {
        return Vec3::ZERO;
    }
    matrix = core::array::from_fn(|axis| matrix[axis] * (1.0 / trace) + Vec3::AXES[axis] * 1e-3);
    let adjugate = [matrix[1].cross(matrix[2]), matrix[2].cross(matrix[0]), matrix[0].cross(matrix[1])];
    Vec3(adjugate.map(|row| row.dot(target))) * (1.0 / (matrix[0].dot(adjugate[0]) * trace))
}

impl Suspect {
    pub fn case(&self, scenes: &[Scene; VIEWS]) -> Case {
        let (mut case, mut credit, mut own) = (Case::default(), 1.0, 0.0f32);
        for (index, signature) in self.signatures.iter().enumerate() {
            for (view, scene) in scenes.iter().enumerate().skip(signature.first_view) {
                let fit = scene.fit(signature, view);
                case.score += self.credit * credit * fit.explained;
                own = if index == 0 { own.max(fit.explained) } else { own };
                if fit.strength > case.strongest.strength {
                    case.strongest = fit;
                }
            }
            credit = (UNSUPPORTED_CREDIT + own).min(1.0);
        }
        case
    }
}
