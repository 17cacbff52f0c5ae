//! The loops and neighbourhoods of dense kernels, for which the vectoriser has special plans.

use super::addressing::combined;
use super::index::Index;
use super::memory::Array;
use super::types::{Element, Ty};
use super::{Generator, emit};

/// The furthest that these reach into a buffer.
const MAX_ELEMENTS: i128 = 40_000;

impl Generator {
    pub(super) fn input(&mut self) -> Array {
        self.array(Array::is_input).expect("there is always an input")
    }

    /// Reads an element of an input as a `ty`.
    fn read_as(&mut self, array: &Array, index: &Index, ty: Ty) -> String {
        let (index, _) = self.fit(index, MAX_ELEMENTS, false);
        self.reach(array, index.span().1 + 1);
        let (part, from) = self.any(&array.element.parts());
        self.convert(&format!("{}[{}]{part}", array.name, index.text), from, ty)
    }

    fn coordinate(&mut self) -> Index {
        let names = ["id", "x", "y"];
        let name = self.any(&names[..(self.range.dimensions + 1).min(3)]);
        self.id(name)
    }

    fn accumulator(&mut self, array: &Array) -> (String, Ty) {
        let ty =
            if self.one_in(4) { self.value_type() } else { self.any(&array.element.parts()).1 };
        let (name, start) = (self.name("v"), self.literal(ty));
        emit!(self, "{ty} {name} = {start};");
        self.add_variable(&name, Element::Plain(ty), true);
        (name, ty)
    }

    /// A sum along rows and columns, as in a matrix product.
    pub(super) fn dot_product(&mut self) {
        if self.scope.trips > 2 {
            return self.stencil();
        }
        let arrays = [self.input(), self.input()];
        let ((sum, ty), name) = (self.accumulator(&arrays[0]), self.name("i"));
        let trips = self.any(&[3, 4, 8, 15, 16, 17, 32, 35]);
        let length = match self.id("pitch") {
            pitch if pitch.span().1 <= 40 && self.rng.bool() => pitch,
            _ => self.constant(trips),
        };
        let counter_ty = self.any(&[Ty::INT, Ty::UINT, Ty::ULONG]);
        let span = |_| (0, length.span().1 - 1);
        let counter = Index::new(&name, counter_ty, &self.scope.items, span);
        let [x, y] = arrays.map(|array| {
            let (coordinate, pitch) = (self.coordinate(), self.id("pitch"));
            let index = match self.rng.u32(..6) {
                0..3 => combined(&combined(&coordinate, "*", &length), "+", &counter),
                3 => counter.clone(),
                4 => combined(&coordinate, "+", &counter),
                _ => combined(&combined(&counter, "*", &pitch), "+", &coordinate),
            };
            self.read_as(&array, &index, ty)
        });
        let product = Self::wrapping(ty, &x, "*", &y);
        emit!(self, "for ({counter_ty} {name} = 0; {name} < {}; {name}++) {{", length.text);
        emit!(self, "{sum} = {};\n}}", Self::wrapping(ty, &sum, "+", &product));
    }

    /// A weighted sum of neighbours, which may be clamped to the launch.
    pub(super) fn stencil(&mut self) {
        let (array, is_clamped, scale) =
            (self.input(), self.rng.bool(), self.any(&[1, 1, 1, 2, 3]));
        let (sum, ty) = self.accumulator(&array);
        for _ in 0..self.rng.u32(2..7) {
            let mut index = self.neighbour("x", is_clamped);
            if self.range.dimensions > 1 {
                let row = combined(&self.neighbour("y", is_clamped), "*", &self.id("pitch"));
                index = combined(&row, "+", &index);
            }
            let index = index.apply("*", &self.constant(scale)).unwrap_or(index);
            let (element, weight) = (self.read_as(&array, &index, ty), self.literal(ty));
            let term = Self::wrapping(ty, &element, "*", &weight);
            emit!(self, "{sum} = {};", Self::wrapping(ty, &sum, "+", &term));
        }
    }

    fn neighbour(&mut self, coordinate: &str, is_clamped: bool) -> Index {
        let distance = self.rng.i128(0..4) - i128::from(is_clamped) * 2;
        let moved = combined(&self.id(coordinate).cast(Ty::INT), "+", &self.constant(distance));
        if !is_clamped {
            return moved;
        }
        let size = self.id(&format!("{coordinate}_size")).cast(Ty::INT);
        let last = combined(&size, "-", &self.constant(1));
        combined(&combined(&moved, "max", &self.constant(0)), "min", &last)
    }
}
