use lapwing::learn::Random;
use lapwing::learn::kernel::{Kernel, Packed};
use ndarray::{Array2, ArrayView2, Axis, Slice};
use rand::{RngExt, SeedableRng};
#[cfg(target_arch = "wasm32")]
use wasm_bindgen_test::wasm_bindgen_test as test;

use crate::noise;

fn plain_product(a: ArrayView2<f32>, b: ArrayView2<f32>, start: &Array2<f32>) -> Array2<f32> {
    let element = |(i, j)| (0..a.ncols()).fold(start[[i, j]], |sum, k| sum + a[[i, k]] * b[[k, j]]);
    Array2::from_shape_fn(start.dim(), element)
}

#[test]
fn every_shape_and_transpose_gives_the_plain_loops_bits() {
    let mut random = Random::seed_from_u64(1);
    let small = (0..150).map(|_| [(); 3].map(|()| random.random_range(0..21u32) as usize));
    let (mut kernel, mut packed) = (Kernel::default(), Packed::default());
    for [m, k, n] in small.chain([[9, 1100, 70], [1030, 7, 9], [5, 70, 1030], [32, 100, 100]]) {
        let (a, turned_a, b, turned_b) = (noise(m, k, 1), noise(k, m, 2), noise(k, n, 3), noise(n, k, 4));
        let start = noise(m, n, 5);
        for (a, b) in [a.view(), turned_a.t()].into_iter().flat_map(|a| [(a, b.view()), (a, turned_b.t())]) {
            let (mut direct, mut through_packed) = (start.clone(), start.clone());
            kernel.add_product(a, b, direct.as_slice_mut().unwrap());
            packed.set(b);
            kernel.add_packed_product(a, &packed, through_packed.as_slice_mut().unwrap());
            assert_eq!(direct, plain_product(a, b, &start), "{m} × {k} × {n}");
            assert_eq!(through_packed, direct, "{m} × {k} × {n}");
        }
    }
}

#[test]
fn strided_and_reversed_views_multiply_too() {
    let (a, b) = (noise(12, 20, 1), noise(10, 9, 2));
    let (a, b) = (a.slice_axis(Axis(1), Slice::new(0, None, 2)), b.slice_axis(Axis(0), Slice::new(0, None, -1)));
    assert_eq!(Kernel::default().product(a, b), plain_product(a, b, &Array2::zeros((12, 9))));
}

#[test]
fn the_gram_matrix_is_the_full_product() {
    let mut kernel = Kernel::default();
    for (rows, columns) in [(1, 1), (1100, 75), (6, 1030)] {
        let a = noise(rows, columns, 7);
        assert_eq!(kernel.gram(a.view()), kernel.product(a.t(), a.view()));
    }
}
