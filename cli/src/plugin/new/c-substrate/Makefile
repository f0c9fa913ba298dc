TACTUS ?= {{tactus}}
CFLAGS ?= -O2 -g -Wall -Wextra
HEADERS = $(shell $(TACTUS) config --cppflags)

{{library}}: plugin.c
	$(CC) $(HEADERS) $(CPPFLAGS) $(CFLAGS) -fPIC -shared $(LDFLAGS) $^ $(LDLIBS) -o $@

test-program: test.c
	$(TACTUS) cc $(CC) -O0 $^ -o $@

.PHONY: test clean
test: test-program {{library}}
	rm -rf test-run
	LD_LIBRARY_PATH=.$${LD_LIBRARY_PATH:+:$$LD_LIBRARY_PATH} SCOREP_SUBSTRATE_PLUGINS={{name}} \
		SCOREP_EXPERIMENT_DIRECTORY=test-run ./test-program
	echo '4 visits' | diff - test-run/{{name}}.0.txt
	@echo passed

clean:
	rm -rf {{library}} test-program test-run
