//! The vehicles that this browser keeps, in IndexedDB. Each is stored as its `.lapwing` file, under its name.

use std::sync::Arc;

use indexed_db_futures::database::Database;
use indexed_db_futures::object_store::ObjectStore;
use indexed_db_futures::prelude::*;
use indexed_db_futures::transaction::TransactionMode;
use js_sys::Uint8Array;
use lapwing::job::model_file::ModelFileError;
use lapwing::job::operator::{FlightReport, Vehicle};
use lapwing::job::share::Fingerprint;
use lapwing::job::{JobError, model_file};
use leptos::ev;
use leptos::prelude::*;
use leptos::task::spawn_local;
use wasm_bindgen::JsValue;
use web_sys::File;

use crate::browser::bytes_of;

const DATABASE: &str = "lapwing";
const DATABASE_VERSION: u8 = 1;
const STORE: &str = "vehicles";

#[derive(Clone, Copy)]
pub struct Hangar {
    stored: RwSignal<Vec<Arc<Kept>>>,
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
    fn new(name: String, bytes: Vec<u8>) -> Self {
        let vehicle = model_file::load(&bytes).map_err(JobError::from);
        let fingerprint = vehicle.as_ref().ok().map(Fingerprint::of_vehicle);
        Self { name, bytes, vehicle, fingerprint, storage_error: None }
    }
}

pub fn is_model(file: &File) -> bool {
    file.name().to_ascii_lowercase().ends_with(&format!(".{}", model_file::EXTENSION))
}

/// The vehicle in a `.lapwing` file.
pub async fn read_vehicle(file: &File) -> Result<Vehicle, JobError> {
    let named = |error: ModelFileError| JobError(format!("{}: {error}", file.name()));
    if file.size() > model_file::SIZE_LIMIT as f64 {
        return Err(named(ModelFileError::TooLarge));
    }
    model_file::load(&bytes_of(file).await?).map_err(named)
}

impl Hangar {
    pub fn open() -> Self {
        let hangar = Self { stored: RwSignal::default(), unstored: RwSignal::default() };
        spawn_local(hangar.refresh());
        // Another tab may have changed them.
        window_event_listener(ev::focus, move |_| spawn_local(hangar.refresh()));
        hangar
    }

    pub fn all(self) -> Vec<Arc<Kept>> {
        let (mut all, unstored) = (self.stored.get(), self.unstored.get());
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
        if self.stored.read_untracked().iter().any(|kept| kept.name == name) {
            change(|store| store.delete(name).primitive().map(drop)).await?;
            self.refresh().await;
        }
        self.unstored.update(|unstored| unstored.retain(|kept| kept.name != name));
        Ok(())
    }

    /// Gives the reason if the vehicle could be kept only in memory.
    async fn keep(self, vehicle: &Vehicle) -> Result<Option<JobError>, JobError> {
        let kept = Kept::new(vehicle.name.clone(), model_file::save(vehicle)?);
        let value = JsValue::from(Uint8Array::from(&kept.bytes[..]));
        let stored = change(|store| store.put(value).with_key(kept.name.as_str()).primitive().map(drop)).await;
        let storage_error = stored.err().map(|error| {
            JobError(format!("This browser would not store it ({error}). Download it before you close the page."))
        });
        self.refresh().await;
        self.unstored.update(|unstored| {
            unstored.retain(|other| other.name != kept.name);
            unstored.extend(storage_error.clone().map(|error| Arc::new(Kept { storage_error: Some(error), ..kept })));
        });
        Ok(storage_error)
    }

    pub async fn refresh(self) {
        // Storage that cannot be opened is reported when something is to be stored.
        let Ok(files) = read_all().await else { return };
        let known = self.stored.get_untracked();
        if !files.iter().map(|(name, bytes)| (name, bytes)).eq(known.iter().map(|kept| (&kept.name, &kept.bytes))) {
            self.stored.set(files.into_iter().map(|(name, bytes)| Arc::new(Kept::new(name, bytes))).collect());
        }
    }
}

async fn database() -> Result<Database, JobError> {
    let opening = Database::open(DATABASE).with_version(DATABASE_VERSION);
    Ok(opening.with_on_upgrade_needed(|_, database| database.create_object_store(STORE).build().map(drop)).await?)
}

async fn read_all() -> Result<Vec<(String, Vec<u8>)>, JobError> {
    let database = database().await?;
    let transaction = database.transaction(STORE).build()?;
    let store = transaction.object_store(STORE)?;
    let (names, files) = (store.get_all_keys::<String>().primitive()?, store.get_all::<JsValue>().primitive()?);
    let entries = names.await?.zip(files.await?);
    entries.map(|(name, file)| Ok((name?, Uint8Array::new(&file?).to_vec()))).collect()
}

async fn change(request: impl FnOnce(&ObjectStore) -> indexed_db_futures::Result<()>) -> Result<(), JobError> {
    let database = database().await?;
    let transaction = database.transaction(STORE).with_mode(TransactionMode::Readwrite).build()?;
    request(&transaction.object_store(STORE)?)?;
    Ok(transaction.commit().await?)
}
