"""From a bundle to a program: requirements, the build command and the cache of unpacked programs."""
