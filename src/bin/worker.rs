//! A web worker that runs one job at a time and posts its progress.

#[path = "app/workers/reply.rs"]
mod reply;

use std::io::{self, BufReader, Read, Seek, SeekFrom};

use js_sys::{Array, Date, Uint8Array};
use lapwing::job::{Answer, Job, JobError, decode, encode};
use lapwing::log::{LogFile, ReadSeek};
use lapwing::progress::Progress;
use wasm_bindgen::prelude::*;
use web_sys::{DedicatedWorkerGlobalScope, File, FileReaderSync, MessageEvent};

use reply::Reply;

/// Each read of a dropped file is a round trip to the browser, so reads are large.
const SLICE_BYTES: usize = 2 << 20;
const PROGRESS_INTERVAL_MS: f64 = 50.0;
const WASM_PAGE_BYTES: usize = 1 << 16;

fn main() {
    std::panic::set_hook(Box::new(|panic| post(&Reply::Crashed(panic.to_string()), Vec::new())));
    lapwing::job::compare::lend_clock(|| Date::now() / 1000.0);
    let on_job =
        Closure::<dyn Fn(MessageEvent)>::new(|event: MessageEvent| match run(&event.data().unchecked_into()) {
            Ok(Answer { output, attachments: mut parts }) => {
                parts.insert(0, output);
                post(&Reply::Done { memory_bytes: std::arch::wasm32::memory_size::<0>() * WASM_PAGE_BYTES }, parts);
            }
            Err(error) => post(&Reply::Failed(error), Vec::new()),
        });
    scope().set_onmessage(Some(on_job.into_js_value().unchecked_ref()));
    post(&Reply::Ready, Vec::new());
}

/// `message` holds the encoded job, then its files.
fn run(message: &Array) -> Result<Answer, JobError> {
    let job: Job = decode(&message.get(0).unchecked_into::<Uint8Array>().to_vec())?;
    let files: Vec<Dropped> = message.iter().skip(1).map(|file| Dropped::new(file.unchecked_into())).collect();
    let files: Vec<&dyn LogFile> = files.iter().map(|file| file as _).collect();
    let (mut stage, mut posted_ms) = (String::new(), 0.0);
    job.reply(&files, &mut |progress: Progress| {
        if progress.loss.is_some() || progress.stage != stage || Date::now() - posted_ms >= PROGRESS_INTERVAL_MS {
            (stage, posted_ms) = (progress.stage.clone(), Date::now());
            post(&Reply::Progress(progress), Vec::new());
        }
    })
}

fn scope() -> DedicatedWorkerGlobalScope {
    js_sys::global().unchecked_into()
}

fn post(reply: &Reply, parts: Vec<Vec<u8>>) {
    let parts = [encode(reply).expect("a reply is plain data")].into_iter().chain(parts);
    let parts: Vec<Uint8Array> = parts.map(|part| part.as_slice().into()).collect();
    let buffers: Array = parts.iter().map(Uint8Array::buffer).collect();
    scope().post_message_with_transfer(&Array::from_iter(parts), &buffers).unwrap_throw();
}

/// A file that stays on disk and is read a slice at a time.
struct Dropped {
    name: String,
    file: File,
}

impl Dropped {
    fn new(file: File) -> Self {
        Self { name: file.name(), file }
    }
}

impl LogFile for Dropped {
    fn name(&self) -> &str {
        &self.name
    }

    fn size(&self) -> u64 {
        self.file.size() as u64
    }

    fn open(&self) -> io::Result<Box<dyn ReadSeek + '_>> {
        Ok(Box::new(BufReader::with_capacity(SLICE_BYTES, Slices { dropped: self, position: 0 })))
    }
}

struct Slices<'a> {
    dropped: &'a Dropped,
    position: u64,
}

impl Read for Slices<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let (start, end) = (self.position as f64, self.position as f64 + buffer.len().min(SLICE_BYTES) as f64);
        let slice = self.dropped.file.slice_with_f64_and_f64(start, end);
        let bytes = slice.and_then(|slice| FileReaderSync::new()?.read_as_array_buffer(&slice)).map_err(|_| {
            io::Error::other("it was moved or changed after it was chosen, or may not be read; choose it again")
        })?;
        let bytes = Uint8Array::new(&bytes);
        let count = bytes.length() as usize;
        bytes.copy_to(&mut buffer[..count]);
        self.position += count as u64;
        Ok(count)
    }
}

impl Seek for Slices<'_> {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let position = match to {
            SeekFrom::Start(position) => Some(position),
            SeekFrom::End(offset) => self.dropped.size().checked_add_signed(offset),
            SeekFrom::Current(offset) => self.position.checked_add_signed(offset),
        };
        self.position = position.ok_or(io::ErrorKind::InvalidInput)?;
        Ok(self.position)
    }
}
