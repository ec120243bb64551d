//! The vehicles that this browser keeps.

mod storage;

use std::sync::Arc;

use futures::lock::Mutex;
use lapwing::job::operator::{FlightReport, LoadVehicle, Vehicle};
use lapwing::job::share::Fingerprint;
use lapwing::job::{JobError, model_file};
use leptos::ev;
use leptos::prelude::*;
use leptos::task::spawn_local;
use web_sys::File;

use crate::browser::file_of;
use crate::workers;

#[derive(Clone, Copy, Default)]
pub struct Hangar {
    /// `None` until storage has been read.
    stored: RwSignal<Option<Vec<Arc<Kept>>>>,
    /// Held while it is read or written, so that an earlier reading cannot end after a later one.
    reading: StoredValue<Arc<Mutex<()>>>,
    /// Vehicles that the browser would not store. They last until the page is closed.
    unstored: RwSignal<Vec<Arc<Kept>>>,
}

pub struct Kept {
    pub name: String,
    pub bytes: Vec<u8>,
    /// An error if this release cannot read it. It can still be downloaded.
    pub vehicle: Result<Vehicle, JobError>,
    pub fingerprint: Option<Fingerprint>,
    /// Why it is not in the browser's storage.
    pub storage_error: Option<JobError>,
}

impl Kept {
    fn new(name: String, bytes: Vec<u8>, vehicle: Result<Vehicle, JobError>) -> Self {
        let fingerprint = vehicle.as_ref().ok().map(Fingerprint::of_vehicle);
        Self { name, bytes, vehicle, fingerprint, storage_error: None }
    }
}

pub fn is_model(file: &File) -> bool {
    file.name().to_ascii_lowercase().ends_with(&format!(".{}", model_file::EXTENSION))
}

/// The vehicle in a `.lapwing` file.
pub async fn read_vehicle(file: &File) -> Result<Vehicle, JobError> {
    load(file).await.map_err(|error| JobError(format!("{}: {error}", file.name())))
}

async fn load(file: &File) -> Result<Vehicle, JobError> {
    workers::run_at_once(LoadVehicle {}, std::slice::from_ref(file)).await
}

impl Hangar {
    pub fn open() -> Self {
        let hangar = Self::default();
        spawn_local(hangar.refresh());
        // Another tab may have changed them.
        window_event_listener(ev::focus, move |_| spawn_local(hangar.refresh()));
        hangar
    }

    pub fn is_read(self) -> bool {
        self.stored.read().is_some()
    }

    pub fn all(self) -> Vec<Arc<Kept>> {
        let (mut all, unstored) = (self.stored.get().unwrap_or_default(), self.unstored.get());
        all.retain(|stored| unstored.iter().all(|newer| newer.name != stored.name));
        all.extend(unstored);
        tiny_sort::stable::sort_by_key(&mut all, |kept| kept.name.to_lowercase());
        all
    }

    pub fn vehicle(self, name: &str) -> Result<Vehicle, JobError> {
        let kept = untrack(|| self.all()).into_iter().find(|kept| kept.name == name);
        kept.ok_or_else(|| JobError(format!("no vehicle is saved as {name}; choose another")))?.vehicle.clone()
    }

    pub fn name_of(self, fingerprint: Fingerprint) -> Option<String> {
        self.all().iter().find(|kept| kept.fingerprint == Some(fingerprint)).map(|kept| kept.name.clone())
    }

    pub fn fingerprint_of(self, name: &str) -> Option<Fingerprint> {
        self.all().iter().find(|kept| kept.name == name)?.fingerprint
    }

    /// Keeps a new vehicle and gives its name, which is numbered if another has it.
    pub async fn add(self, mut vehicle: Vehicle) -> Result<String, JobError> {
        self.refresh().await;
        let (taken, wanted) = (untrack(|| self.all()), vehicle.name.clone());
        let mut names = (2..).map(|number| format!("{wanted} ({number})"));
        while taken.iter().any(|kept| kept.name == vehicle.name) {
            vehicle.name = names.next().expect("the numbers do not end");
        }
        self.keep(&vehicle).await?;
        Ok(vehicle.name)
    }

    /// Adds flights to the history of the vehicle that judged them, and says how many were new.
    pub async fn remember(self, name: &str, flights: &[Arc<FlightReport>]) -> Result<usize, JobError> {
        self.refresh().await;
        let mut vehicle = self.vehicle(name)?;
        let added = flights.iter().filter(|flight| vehicle.remember(flight)).count();
        self.keep(&vehicle).await?.map_or(Ok(added), Err)
    }

    pub async fn delete(self, name: &str) -> Result<(), JobError> {
        if self.stored.read_untracked().iter().flatten().any(|kept| kept.name == name) {
            storage::delete(name).await?;
            self.refresh().await;
        }
        self.unstored.update(|unstored| unstored.retain(|kept| kept.name != name));
        Ok(())
    }

    /// Gives the reason if the vehicle could be kept only in memory.
    async fn keep(self, vehicle: &Vehicle) -> Result<Option<JobError>, JobError> {
        let kept = Kept::new(vehicle.name.clone(), model_file::save(vehicle)?, Ok(vehicle.clone()));
        let reading = self.reading.get_value();
        let _turn = reading.lock().await;
        let storage_error = storage::put(&kept.name, &kept.bytes).await.err().map(|error| {
            JobError(format!("This browser would not store it ({error}). Download it before you close the page."))
        });
        let kept = Arc::new(Kept { storage_error: storage_error.clone(), ..kept });
        let is_other = |other: &Arc<Kept>| other.name != vehicle.name;
        self.unstored.write().retain(is_other);
        if storage_error.is_some() {
            self.unstored.write().push(kept);
        } else {
            let mut stored = self.stored.write();
            let stored = stored.get_or_insert_default();
            stored.retain(is_other);
            stored.push(kept);
        }
        Ok(storage_error)
    }

    pub async fn refresh(self) {
        let reading = self.reading.get_value();
        let _turn = reading.lock().await;
        let known = self.stored.get_untracked();
        let mut all = Vec::new();
        // Storage that cannot be opened is reported when something is to be stored.
        let files = match storage::read_all().await {
            Err(_) if known.is_some() => return,
            files => files.unwrap_or_default(),
        };
        for (name, bytes) in files {
            let same = known.iter().flatten().find(|kept| kept.name == name && kept.bytes == bytes);
            all.push(match same {
                Some(kept) if kept.vehicle.is_ok() => kept.clone(),
                // One that could not be read is tried again, since the fault may have been its worker's.
                _ => match (same, load(&file_of(&name, &bytes)).await) {
                    (Some(kept), Err(_)) => kept.clone(),
                    (_, vehicle) => Arc::new(Kept::new(name, bytes, vehicle)),
                },
            });
        }
        let is_in = |known: &[Arc<Kept>], kept| known.iter().any(|other| Arc::ptr_eq(other, kept));
        if known.is_none_or(|known| known.len() != all.len() || !all.iter().all(|kept| is_in(&known, kept))) {
            self.stored.set(Some(all));
        }
    }
}
