"""False versions of the statements that hold. The same machinery must pass none of them."""
