//! The broad learning system, whitening, and the classifiers that it is compared with.
