TACTUS ?= {{tactus}}
CFLAGS ?= -O2 -g -Wall -Wextra
HEADERS = $(shell $(TACTUS) config --cppflags)

{{library}}: plugin.c
	$(CC) $(HEADERS) $(CPPFLAGS) $(CFLAGS) -fPIC -shared $(LDFLAGS) $^ $(LDLIBS) -o $@

test-program: test.c {{library}}
	$(CC) $(HEADERS) $(CPPFLAGS) $(CFLAGS) test.c ./{{library}} -o $@

.PHONY: test clean
test: test-program
	./test-program
	@echo passed

clean:
	rm -f {{library}} test-program
