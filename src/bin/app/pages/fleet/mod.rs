//! The Fleet page: a live fleet to meddle with, and the experiment that measures it.

mod map;
mod results;
mod session;
mod settings;
mod traffic;
mod vehicle;

use lapwing::job::share::Page;
use leptos::prelude::*;

use crate::components::{activity_panel, intro};
use crate::links::Links;
use session::Session;

#[component]
pub fn FleetPage() -> impl IntoView {
    let session = Session::new();
    expect_context::<Links>().attach(Page::Fleet, move || session.state(), move |state, _| session.restore(state));
    Effect::new(move || session.follow_settings());
    view! {
        {intro(
            "Fleet",
            "Each quadrotor (UAV) and rover (UGV) checks its own sensors, and uses the radio only when it suspects a \
             fault. Click a vehicle to give it one, and watch it ask its neighbours.",
        )}
        <div class="fleet-live">
            {map::card(session)}
            <div class="stack">{vehicle::card(session)} {activity_panel(session.training)} {traffic::radio_card(session)}</div>
        </div>
        {traffic::events_card(session)}
        {settings::form(session.asked)}
        {results::section(session)}
    }
}
