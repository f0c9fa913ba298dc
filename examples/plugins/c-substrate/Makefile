CFLAGS ?= -O2 -g -Wall -Wextra

libscorep_substrate_deepest.so: deepest.c
	$(CC) $(shell scorep-config --cppflags) $(CFLAGS) -fPIC -shared $< -o $@
