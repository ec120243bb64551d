//! The versioned `.lapwing` file that holds any kind of model.
