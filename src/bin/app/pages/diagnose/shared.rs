//! The page as a link holds it.

use lapwing::flight::{Channel, Span};
use lapwing::job::share::{DiagnoseState, DiagnoseView, Page, State};
use leptos::prelude::*;
use web_sys::File;

use super::session::{Request, Session};

/// A [`DiagnoseView`] whose parts change one by one.
#[derive(Clone, Copy, Default)]
pub struct View {
    pub flight: RwSignal<Option<usize>>,
    pub channel: RwSignal<Option<Channel>>,
    pub zoom: RwSignal<Option<Span>>,
    pub ending_zoom: RwSignal<Option<Span>>,
    pub fields: RwSignal<Vec<String>>,
    pub fields_zoom: RwSignal<Option<Span>>,
}

impl View {
    fn get(self) -> DiagnoseView {
        DiagnoseView {
            flight: self.flight.get(),
            channel: self.channel.get(),
            zoom: self.zoom.get(),
            ending_zoom: self.ending_zoom.get(),
            fields: self.fields.get(),
            fields_zoom: self.fields_zoom.get(),
        }
    }

    pub fn set(self, view: DiagnoseView) {
        self.flight.set(view.flight);
        self.channel.set(view.channel);
        self.zoom.set(view.zoom);
        self.ending_zoom.set(view.ending_zoom);
        self.fields.set(view.fields);
        self.fields_zoom.set(view.fields_zoom);
    }

    /// Shows a flight as it is first seen.
    pub fn show_flight(self, flight: Option<usize>) {
        self.set(DiagnoseView { flight, ..DiagnoseView::default() });
    }
}

pub fn attach(session: Session) {
    let restore = move |state, files| {
        if let State::Diagnose(state) = state {
            restore(session, state, files);
        }
    };
    session.links.attach(Page::Diagnose, move || state(session).map(State::Diagnose), restore);
}

/// What is on screen, or on its way there. A log's hash is known once it has been read.
fn state(session: Session) -> Option<DiagnoseState> {
    let Request { options, vehicle } = session.request.get();
    let (options, vehicle) = match session.opened.get().filter(|_| !session.activity.is_running()) {
        Some(opened) => (opened.task.options.clone(), opened.vehicle),
        None => (options, vehicle.and_then(|name| session.hangar.fingerprint_of(&name))),
    };
    let files = match session.file.get() {
        Some(file) => vec![file],
        None if session.batch_activity.is_running() => return None,
        None => in_table(session),
    };
    Some(DiagnoseState { options, logs: session.links.fingerprints(&files)?, vehicle, view: session.view.get() })
}

/// The logs of the table that could be read.
fn in_table(session: Session) -> Vec<File> {
    let rows = session.rows.read();
    let was_read = |(place, _): &(usize, File)| rows.iter().any(|row| row.file == *place && row.result.is_ok());
    session.batch.get().into_iter().enumerate().filter(was_read).map(|(_, file)| file).collect()
}

/// Diagnoses again only what is not there already.
fn restore(session: Session, wanted: DiagnoseState, files: Vec<File>) {
    let is_same = |now: DiagnoseState| DiagnoseState { view: wanted.view.clone(), ..now } == wanted;
    let has_answer = session.opened.read().is_some() || session.activity.is_running();
    if !(has_answer && state(session).is_some_and(is_same)) {
        let vehicle = wanted.vehicle.and_then(|vehicle| session.hangar.name_of(vehicle));
        let (before, table) = (session.request.get(), session.links.fingerprints(&in_table(session)));
        let keeps_table = before.vehicle == vehicle
            && before.options.sensors == wanted.options.sensors
            && table.is_some_and(|table| match &wanted.logs[..] {
                [log] => table.contains(log),
                logs => !logs.is_empty() && table == logs,
            });
        if keeps_table {
            session.close_log()
        } else {
            session.close_all()
        }
        session.request.set(Request { options: wanted.options, vehicle });
        if files.len() <= 1 {
            session.file.set(files.into_iter().next());
            session.diagnose_log();
        } else if !keeps_table {
            session.batch.set(files);
            session.diagnose_batch();
        }
    }
    session.view.set(wanted.view);
}
