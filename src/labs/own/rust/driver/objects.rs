//! The objects of one script. Their types are erased, so the rules of borrowing are checked as it runs.

use std::cell::{Cell, RefCell};
use std::fmt::Debug;

use super::json::{Json, quoted};

/// Unwinds a call that no test could make.
pub struct Senseless;

type Erased = (*mut (), unsafe fn(*mut ()));

#[derive(Clone)]
struct Object {
    /// Null if there is none, or if it has been moved, or what it borrowed has been used since.
    pointer: *mut (),
    /// The objects that it borrows from, each with whether it does so mutably.
    loans: Vec<(usize, bool)>,
}

#[derive(Default)]
pub struct Run {
    /// By the index of the call that gave each.
    objects: RefCell<Vec<Object>>,
    /// All that has been allocated, to be dropped in the opposite order.
    kept: RefCell<Vec<Erased>>,
    /// What the call under way has borrowed, by itself or through its arguments.
    loans: RefCell<Vec<(usize, bool)>>,
    /// The objects that it was given, each with whether it has the sole use of it.
    used: RefCell<Vec<(usize, bool)>>,
    /// What it gave, at no place, and what it left in the argument at each place.
    pub seen: RefCell<Vec<(Option<usize>, String)>>,
    /// Its arguments have been built, and the crate's code is running.
    pub has_begun: Cell<bool>,
}

unsafe fn drop_box<T>(pointer: *mut ()) {
    drop(unsafe { Box::from_raw(pointer.cast::<T>()) });
}

// Each reference is to a box of its own, which lasts until the script ends.
#[allow(clippy::mut_from_ref)]
impl Run {
    pub fn begin_call(&self) {
        self.objects.borrow_mut().push(Object { pointer: std::ptr::null_mut(), loans: Vec::new() });
        self.has_begun.set(false);
        drop((self.loans.take(), self.used.take(), self.seen.take()));
    }

    pub fn give_up(&self) -> ! {
        std::panic::resume_unwind(Box::new(Senseless))
    }

    pub fn keep<'a, T>(&self, value: T) -> &'a mut T {
        let pointer = Box::into_raw(Box::new(value));
        self.kept.borrow_mut().push((pointer.cast(), drop_box::<T>));
        unsafe { &mut *pointer }
    }

    pub fn give<T>(&self, object: T, borrows: bool) {
        let pointer = (self.keep(object) as *mut T).cast();
        let loans = if borrows { self.loans.take() } else { Vec::new() };
        self.objects
            .borrow_mut()
            .last_mut()
            .into_iter()
            .for_each(|last| *last = Object { pointer, loans: loans.clone() });
    }

    /// The object may now hold what the call's other arguments have borrowed.
    pub fn lend_to(&self, json: &Json) {
        let index = json.integer() as usize;
        self.objects.borrow_mut()[index]
            .loans
            .extend(self.loans.borrow().iter().filter(|loan| loan.0 != index));
    }

    pub fn show(&self, place: Option<usize>, view: &dyn Debug) {
        let text = format!("{view:?}");
        self.seen.borrow_mut().push((place, quoted(&text)));
    }

    pub fn shared<'a, T>(&self, json: &Json) -> &'a T {
        self.loans.borrow_mut().push((json.integer() as usize, false));
        unsafe { &*self.reach(json, false).cast() }
    }

    pub fn mutable<'a, T>(&self, json: &Json) -> &'a mut T {
        self.loans.borrow_mut().push((json.integer() as usize, true));
        unsafe { &mut *self.reach(json, true).cast() }
    }

    pub fn take<T>(&self, json: &Json, is_copy: bool) -> T {
        let pointer = self.reach(json, !is_copy);
        if is_copy {
            return unsafe { pointer.cast::<T>().read() };
        }
        self.objects.borrow_mut()[json.integer() as usize].pointer = std::ptr::null_mut();
        self.kept.borrow_mut().retain(|kept| !std::ptr::eq(kept.0, pointer));
        *unsafe { Box::from_raw(pointer.cast::<T>()) }
    }

    /// Ends each loan of the object that this use cannot go with.
    fn reach(&self, json: &Json, is_sole: bool) -> *mut () {
        let (index, mut objects, mut used) =
            (json.integer() as usize, self.objects.borrow_mut(), self.used.borrow_mut());
        let conflicts = |other: &(usize, bool)| other.0 == index && (is_sole || other.1);
        let own = objects[index].clone();
        let is_lent_to_call = used.iter().any(|other| objects[other.0].loans.iter().any(conflicts));
        if own.pointer.is_null() || used.iter().any(conflicts) || is_lent_to_call {
            self.give_up();
        }
        for other in objects.iter_mut().filter(|other| other.loans.iter().any(conflicts)) {
            // Its destructor could use the loan, so it is never dropped.
            self.kept.borrow_mut().retain(|kept| !std::ptr::eq(kept.0, other.pointer));
            other.pointer = std::ptr::null_mut();
        }
        used.push((index, is_sole));
        self.loans.borrow_mut().extend(own.loans);
        own.pointer
    }

    pub fn drop_all(&self) {
        self.kept.take().into_iter().rev().for_each(|(pointer, drop)| unsafe { drop(pointer) });
    }
}
