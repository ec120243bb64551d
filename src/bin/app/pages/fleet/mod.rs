//! The Fleet page: a live fleet to meddle with, and the experiment that measures it.

mod live;
mod results;
mod settings;
mod vehicle;

use futures::future::try_join;
use lapwing::fleet::{Fleet, FleetModel, GainFault, Kind, PerKind, Settings};
use lapwing::job::fleet::{Experiment, FleetReport, Train, combine};
use lapwing::job::{Job, JobError, Task};
use leptos::prelude::*;

use crate::components::{Activity, ActivityPanel};
use crate::shell::page_is_showing;
use crate::workers;
use settings::PageSettings;

/// What the parts of the page share.
#[derive(Clone, Copy)]
struct State {
    settings: RwSignal<PageSettings>,
    fleet: RwSignal<Fleet>,
    report: RwSignal<Option<FleetReport>>,
    training: Activity,
    experiment: Activity,
}

impl State {
    fn new() -> Self {
        let settings = PageSettings::default();
        let fleet = settings.launch().expect("the default settings are within their limits");
        Self {
            settings: RwSignal::new(settings),
            fleet: RwSignal::new(fleet),
            report: RwSignal::default(),
            training: Activity::default(),
            experiment: Activity::default(),
        }
    }

    /// Starts the fleet afresh, with the model that it has until a new one is trained.
    fn relaunch(self) {
        // Settings beyond a limit leave the fleet as it is; training then names the limit.
        let Ok(mut fleet) = self.settings.read_untracked().launch() else { return };
        if let Some(model) = self.fleet.read_untracked().model() {
            fleet.install(model.clone());
        }
        self.fleet.set(fleet);
    }

    fn set_fault(self, vehicle: usize, fault: Option<GainFault>) {
        self.settings.update(|settings| {
            settings.faults.retain(|&(faulty, _)| faulty != vehicle);
            settings.faults.extend(fault.map(|fault| (vehicle, fault)));
            settings.chosen = vehicle;
        });
        self.fleet.write().inject(vehicle, fault);
    }

    fn train(self, settings: Settings) {
        self.experiment.cancel();
        self.report.set(None);
        self.training.start(async move {
            let kinds = run_both(self.training, |kind| Train { settings: settings.clone(), kind }).await?;
            self.fleet.write().install(FleetModel { noise: settings.noise, kinds });
            Ok(())
        });
    }

    fn run_experiment(self) {
        let settings = self.settings.read_untracked().experiment.clone();
        self.training.cancel();
        self.experiment.start(async move {
            let outputs = run_both(self.experiment, |kind| Experiment { settings: settings.clone(), kind }).await?;
            let (model, report) = combine(settings, outputs);
            self.fleet.write().install(model);
            self.report.set(Some(report));
            Ok(())
        });
    }
}

/// Runs a task for each kind of vehicle, side by side. The two keep pace, so one's progress serves for both.
async fn run_both<T: Task + Into<Job>>(
    activity: Activity,
    task: impl Fn(Kind) -> T,
) -> Result<PerKind<T::Output>, JobError> {
    let (uav, ugv) = try_join(activity.run(task(Kind::Uav), &[]), workers::run(task(Kind::Ugv), &[], |_| {})).await?;
    Ok(PerKind { uav, ugv })
}

#[component]
pub fn FleetPage() -> impl IntoView {
    let state = State::new();
    let experiment = Memo::new(move |_| state.settings.read().experiment.clone());
    let world = Memo::new(move |_| {
        let settings = state.settings.read();
        (settings.squads, settings.experiment.seed, settings.experiment.noise, settings.experiment.radio)
    });
    Effect::watch(move || world.get(), move |_, _, _| state.relaunch(), false);
    // Nothing is trained until someone looks.
    let showing = page_is_showing();
    let seen = Memo::new(move |seen: Option<&bool>| showing.get() || seen == Some(&true));
    let wanted = move || seen.get().then(|| experiment.get());
    Effect::watch(wanted, move |wanted, _, _| wanted.clone().map(|settings| state.train(settings)), true);

    view! {
        <div class="stack">
            <h1>"Fleet"</h1>
            <p class="lead">
                "Each quadrotor (UAV) and rover (UGV) checks its own sensors, and uses the radio only when it suspects
                a fault. Click a vehicle to give it one, and watch it ask its neighbours."
            </p>
            <div class="fleet-live">
                {live::map_card(state)} <div class="stack">{vehicle::card(state)} <ActivityPanel activity=state.training /> {live::radio_card(state)}</div>
            </div>
            {live::events_card(state)}
            {settings::form(state.settings)}
            {results::section(state)}
        </div>
    }
}
