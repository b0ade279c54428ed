//! Structs as elements, and words that become field elements.

use gpu_field::fields::{BabyBear, Bn254Fq};
use gpu_field::prelude::*;

use crate::support::{CPU, PORTABLE_SPLIT, WIDE, all_devices, assert_refused, random};

#[derive(Clone, Copy, Debug, PartialEq, Element)]
#[repr(C)]
struct Point<F> {
    x: F,
    y: F,
}

#[derive(Clone, Copy, Debug, PartialEq, Element)]
#[repr(C)]
struct Tagged {
    point: Point<Bn254Fq>,
    id: u64,
    tags: [BabyBear; 2],
}

fn tagged(len: usize) -> Vec<Tagged> {
    let (xs, tags) = (random::<Bn254Fq>(len + 1, 1), random::<BabyBear>(len + 1, 2));
    (0..len)
        .map(|i| Tagged {
            point: Point { x: xs[i], y: xs[i + 1] },
            id: (i as u64) << 30,
            tags: [tags[i], tags[i + 1]],
        })
        .collect()
}

#[test]
fn a_struct_moves_like_any_element() {
    let items = tagged(1500);
    for device in all_devices() {
        let column = device.upload(&items).unwrap();
        assert_eq!(
            column.gather(&[1499, 0, 600]).unwrap().to_vec().unwrap(),
            [1499, 0, 600].map(|i| items[i])
        );
        assert_eq!(
            column.resized(1501).unwrap().value(1500).unwrap().read().unwrap().tags,
            [BabyBear::ZERO; 2]
        );
    }
}

#[test]
fn a_wgsl_struct_is_matched_by_its_members_names() {
    let code = wgsl!(Fq = Bn254Fq, Small = BabyBear, "
        struct Point { y: Fq, x: FqWords }
        struct Tagged { id: vec2<u32>, tags: array<Small, 2>, point: Point }
        struct Other { a: Fq, b: Fq }
        fn moved(t: Tagged, by: Point) -> Tagged {
            return Tagged(t.id.yx, array(t.tags[1], t.tags[0]), Point(fq_add(t.point.y, by.y), t.point.x));
        }
        fn other(p: Other) -> Fq { return p.a; }
    ");
    let (items, by) = (tagged(900), Point { x: Bn254Fq::from(3), y: Bn254Fq::from(5) });
    let moved = |Tagged { point, id, tags: [a, b] }| Tagged {
        point: Point { y: point.y + by.y, ..point },
        id: u64::rotate_left(id, 32),
        tags: [b, a],
    };
    for device in [&*WIDE, &*PORTABLE_SPLIT] {
        let found: Column<Tagged> = device
            .call(&code, "moved")
            .input(&device.upload(&items).unwrap())
            .constant(by)
            .run()
            .unwrap();
        assert!(found.to_vec().unwrap().into_iter().eq(items.iter().copied().map(moved)));
    }
    assert_refused(
        WIDE.call(&code, "other").constant(by).rows(1).run::<Column<Bn254Fq>>(),
        "struct Point { x: Fq, y: Fq }",
    );
}

#[test]
fn words_become_a_field_element_only_if_they_are_one() {
    let items = tagged(3);
    for device in [&*CPU, &*WIDE] {
        let mut column = device.upload(&items).unwrap();
        assert_refused(column.parts_mut(), "cast");
        assert_refused(column.cast::<u64>(), "as many bytes");
        let words = column.cast::<[u32; 20]>().unwrap();
        assert_eq!(words.cast::<Tagged>().unwrap().to_vec().as_ref(), Ok(&items));
        for (word, value, is_element) in [
            (15, u32::MAX, false),
            (17, u32::MAX, true),
            (19, 0x7800_0001, false),
            (19, 0x7800_0000, true),
        ] {
            let mut words = words.to_vec().unwrap();
            words[2][word] = value;
            let outcome = device
                .upload(&words)
                .unwrap()
                .cast::<Tagged>()
                .unwrap()
                .slice(..1)
                .unwrap()
                .to_vec();
            if is_element {
                assert_eq!(outcome.unwrap(), items[..1])
            } else {
                assert_refused(outcome, "p or more")
            }
        }
    }
}

#[test]
fn another_librarys_unreduced_member_is_reduced() {
    let unreduced = p3_goldilocks::Goldilocks::new(u64::MAX);
    let words =
        CPU.upload(&[Point { x: unreduced, y: unreduced }]).unwrap().cast::<[u64; 2]>().unwrap();
    assert_eq!(words.to_vec(), Ok(vec![[u64::from(u32::MAX) - 1; 2]]));
}
