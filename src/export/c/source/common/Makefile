# Runs the self-test or the example on this computer. In firmware, add this folder's .c files to your own build.
CFLAGS ?= -std=c99 -O2 -Wall -Wextra -Wpedantic
SOURCES := $(wildcard *.c)
HEADERS := $(wildcard *.h test/*.h)

.PHONY: test example clean

test: build/self_test
	build/self_test

example: build/example
	build/example

build/self_test: $(wildcard test/*.c)
build/example: example/example.c
build/self_test build/example: $(SOURCES) $(HEADERS)
	mkdir -p build
	$(CC) $(CFLAGS) -I. $(filter %.c,$^) -lm -o $@

clean:
	rm -f build/self_test build/example
