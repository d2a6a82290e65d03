//! The faults by which other programs have failed their users, where no other module tries them.
