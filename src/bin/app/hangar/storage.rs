//! IndexedDB, which holds each vehicle's `.lapwing` file under its name.

use indexed_db_futures::database::Database;
use indexed_db_futures::object_store::ObjectStore;
use indexed_db_futures::prelude::*;
use indexed_db_futures::transaction::TransactionMode;
use js_sys::Uint8Array;
use lapwing::job::JobError;
use wasm_bindgen::JsValue;

const DATABASE: &str = "lapwing";
const DATABASE_VERSION: u8 = 1;
const STORE: &str = "vehicles";

async fn database() -> Result<Database, JobError> {
    let opening = Database::open(DATABASE).with_version(DATABASE_VERSION);
    Ok(opening.with_on_upgrade_needed(|_, database| database.create_object_store(STORE).build().map(drop)).await?)
}

pub async fn read_all() -> Result<Vec<(String, Vec<u8>)>, JobError> {
    let database = database().await?;
    let transaction = database.transaction(STORE).build()?;
    let store = transaction.object_store(STORE)?;
    let (names, files) = (store.get_all_keys::<String>().primitive()?, store.get_all::<JsValue>().primitive()?);
    let entries = names.await?.zip(files.await?);
    entries.map(|(name, file)| Ok((name?, Uint8Array::new(&file?).to_vec()))).collect()
}

pub async fn put(name: &str, bytes: &[u8]) -> Result<(), JobError> {
    change(|store| store.put(JsValue::from(Uint8Array::from(bytes))).with_key(name).primitive().map(drop)).await
}

pub async fn delete(name: &str) -> Result<(), JobError> {
    change(|store| store.delete(name).primitive().map(drop)).await
}

async fn change(request: impl FnOnce(&ObjectStore) -> indexed_db_futures::Result<()>) -> Result<(), JobError> {
    let database = database().await?;
    let transaction = database.transaction(STORE).with_mode(TransactionMode::Readwrite).build()?;
    request(&transaction.object_store(STORE)?)?;
    Ok(transaction.commit().await?)
}
