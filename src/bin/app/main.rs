//! The page. It asks and shows; every decision is the engine's, made in a worker.

// Until every page is built, some components have no user.
#![allow(dead_code, unused_imports)]

mod browser;
mod components;
mod pages;
mod shell;
mod workers;

fn main() {
    std::panic::set_hook(Box::new(|panic| leptos::logging::error!("{panic}")));
    workers::warm();
    leptos::mount::mount_to_body(shell::Shell);
}
