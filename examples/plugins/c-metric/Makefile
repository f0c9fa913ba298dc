CFLAGS ?= -O2 -g -Wall -Wextra

libio.so: io.c
	$(CC) $(shell scorep-config --cppflags) $(CFLAGS) -fPIC -shared $< -o $@
