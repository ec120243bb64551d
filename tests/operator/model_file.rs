use lapwing::job::model_file::{self, Model, SIZE_LIMIT, load, save};
use proptest::prelude::*;
use serde::{Deserialize, Serialize};

#[derive(Debug, PartialEq, Serialize, Deserialize)]
struct Toy<const VERSION: u32> {
    weights: Vec<f32>,
}

impl<const VERSION: u32> Model for Toy<VERSION> {
    const KIND: &'static str = "toy";
    const VERSION: u32 = VERSION;

    fn check(&self) -> Result<(), String> {
        if self.weights.is_empty() { Err("it has no weights".into()) } else { Ok(()) }
    }
}

fn toy() -> Toy<2> {
    Toy { weights: vec![0.1, -3e-20, 7.0] }
}

fn refusal<M: Model + std::fmt::Debug>(bytes: &[u8]) -> String {
    load::<M>(bytes).unwrap_err().to_string()
}

#[test]
fn a_model_comes_back_exactly_and_names_its_kind() {
    let bytes = save(&toy()).unwrap();
    assert_eq!((load(&bytes).ok(), model_file::kind(&bytes).unwrap()), (Some(toy()), "toy"));
}

#[test]
fn each_wrong_file_gets_its_own_message() {
    let bytes = save(&toy()).unwrap();
    assert!(refusal::<Toy<1>>(&bytes).contains("update Lapwing"));
    assert!(refusal::<Toy<3>>(&bytes).contains("train it again"));
    assert!(refusal::<lapwing::job::operator::Vehicle>(&bytes).contains("a toy model, and a vehicle model is needed"));
    assert!(refusal::<Toy<2>>(b"time_s,roll\n").contains("not a Lapwing model"));
    assert!(refusal::<Toy<2>>(&vec![0; SIZE_LIMIT as usize + 1]).contains("over 64 MB"));
    assert!(save(&Toy::<2> { weights: Vec::new() }).unwrap_err().to_string().contains("no weights"));
}

#[test]
fn a_sound_file_with_an_unsound_or_deeply_nested_model_is_refused() {
    let file = |body: &[u8]| {
        let checksum = crc::Crc::<u32>::new(&crc::CRC_32_ISO_HDLC).checksum(body);
        [format!("lapwing toy 2 {checksum:08x}\n").as_bytes(), body].concat()
    };
    assert!(refusal::<Toy<2>>(&file(b"\x81\xa7weights\x90")).contains("no weights"));
    assert!(refusal::<Toy<2>>(&file(&[&b"\x81\xa1x"[..], &[0x91; 100_000]].concat())).contains("damaged"));
}

proptest! {
    #[test]
    fn a_cut_or_changed_file_never_gives_another_model(at: prop::sample::Index, flip in 1u8..) {
        let mut bytes = save(&toy()).unwrap();
        let at = at.index(bytes.len());
        prop_assert!(load::<Toy<2>>(&bytes[..at]).is_err());
        bytes[at] ^= flip;
        prop_assert!(load::<Toy<2>>(&bytes).ok().is_none_or(|model| model == toy()));
    }
}
