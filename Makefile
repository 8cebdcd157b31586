# Builds the extension with PGXS. docs/development.md describes the targets and variables.

PG_CONFIG ?= pg_config
export PG_CONFIG

ifeq ($(shell uname -s),Darwin)
# There each symbol is bound to the library that it was linked from.
BLAS_LIBS ?= -framework Accelerate
else
# A threaded OpenBLAS starts threads that would take the backend's signals. The serial build is
# linked in with its symbols hidden, so a BLAS that another extension loads cannot stand in for it.
BLAS_DIR ?= /usr/lib/$(subst ppc,powerpc,$(shell uname -m))-linux-gnu/openblas-serial
BLAS_LIBS ?= $(BLAS_DIR)/libopenblas.a -Wl,--exclude-libs,libopenblas.a
ELF_CFLAGS = -fno-semantic-interposition
ELF_LDFLAGS = -Wl,-Bsymbolic
# 0.1.0 did not build on macOS, so no catalog there names its library.
OUTDATED = build/irt.so
endif

IRT_VERSION := $(shell sed -n "s/^default_version = '\(.*\)'/\1/p" irt.control)
CORE_SOURCES := $(sort $(shell find src/core -name '*.c' 2>/dev/null))
PG_SOURCES := $(sort $(shell find src/pg -name '*.c' 2>/dev/null))
SQL_SOURCES := $(sort $(wildcard sql/[0-9][0-9]_*.sql))
CORE_OBJECTS := $(CORE_SOURCES:src/%.c=build/%.o)
PG_OBJECTS := $(PG_SOURCES:src/%.c=build/%.o)

# The -fno-math flags let loops vectorise without changing any result. COPT adds flags (-Werror).
IRT_CFLAGS = -std=gnu11 -O2 -g -fPIC -pthread -fopenmp-simd -fno-math-errno -fno-trapping-math \
	$(ELF_CFLAGS) -Wno-declaration-after-statement -Wno-vla
CORE_CFLAGS = -Isrc $(IRT_CFLAGS) -fvisibility=hidden -Wall -Wextra -Wmissing-prototypes \
	-Wno-unused-parameter -Wno-missing-field-initializers $(COPT)
CORE_LIBS = $(BLAS_LIBS) -pthread -lm

# Each version's library has its own name, so a catalog never calls code with other signatures.
MODULE_big = irt-$(IRT_VERSION)
EXTENSION = irt
OBJS = $(CORE_OBJECTS) $(PG_OBJECTS)
DATA_built = build/irt--$(IRT_VERSION).sql \
	$(patsubst sql/update/from_%.sql,build/irt--%--$(IRT_VERSION).sql,$(wildcard sql/update/from_*.sql))
PG_CPPFLAGS = -Isrc
PG_CFLAGS = $(IRT_CFLAGS)
SHLIB_LINK = $(ELF_LDFLAGS) $(CORE_LIBS)
EXTRA_CLEAN = build results regression.diffs regression.out testtablespace
override with_llvm = no

# Debian ships PGXS with the client, so it can be there without the server's headers.
SERVER_HEADER := $(wildcard $(shell $(PG_CONFIG) --includedir-server 2>/dev/null)/postgres.h)
PGXS := $(if $(SERVER_HEADER),$(wildcard $(shell $(PG_CONFIG) --pgxs)))
ifdef PGXS
include $(PGXS)
else
all install installcheck:
	$(error PostgreSQL's development files were not found. Run scripts/install-packages, or set PG_CONFIG)
endif

# conda-forge's PostgreSQL names a compiler of its own, and expects a header that glibc dropped.
ifeq ($(shell command -v $(firstword $(CC))),)
CC = gcc
override CFLAGS := $(filter-out -Wmissing-variable-declarations,$(CFLAGS)) -idirafter build/include
$(PG_OBJECTS) build/irt.so: | build/include/xlocale.h
build/include/xlocale.h:
	@mkdir -p $(@D) && echo '#include <locale.h>' > $@
endif

# ---- Building

# Writes $(1) to the target only if it differs, so that dependents rebuild when it changes.
remember = mkdir -p $(@D) && echo '$(1)' | cmp -s - $@ || echo '$(1)' > $@

build/core.flags: FORCE
	@$(call remember,$(CC) $(CORE_CFLAGS))
build/pg.flags: FORCE
	@$(call remember,$(CC) $(includedir_server) $(COPT))
build/sources.list: FORCE
	@$(call remember,$(OBJS) $(SQL_SOURCES) $(BLAS_LIBS))

# The core is compiled without the server's include path, so it cannot come to depend on it.
build/core/%.o: src/core/%.c build/core.flags
	@mkdir -p $(@D)
	$(CC) $(CORE_CFLAGS) -MMD -MP -c -o $@ $<

build/pg/%.o: src/pg/%.c build/pg.flags
	@mkdir -p $(@D)
	$(CC) $(CPPFLAGS) $(CFLAGS) -MMD -MP -c -o $@ $<

$(shlib): build/sources.list

build/irt--$(IRT_VERSION).sql: $(SQL_SOURCES) build/sources.list
	printf '%s\n' '\echo Use "CREATE EXTENSION irt" to load this file. \quit' | cat - $(SQL_SOURCES) > $@

build/irt--%--$(IRT_VERSION).sql: sql/update/from_%.sql sql/update/procedures.sql scripts/update-script \
		$(SQL_SOURCES) build/sources.list
	scripts/update-script $< $(SQL_SOURCES) > $@

# What the catalog of 0.1.0 calls until it is updated; outdated.c explains it.
build/irt.so: src/outdated/outdated.c sql/update/from_0.1.0.refused build/pg.flags | $(shlib)
	sed 's/.*/--defsym=&=irt_outdated --defsym=pg_finfo_&=pg_finfo_irt_outdated/' $(word 2,$^) > $@.aliases
	$(CC) $(CPPFLAGS) $(CFLAGS) -shared -o $@ $< -Wl,@$@.aliases,--no-as-needed,-rpath,'$$ORIGIN' -L. -l:$(shlib)

ifneq ($(and $(PGXS),$(OUTDATED)),)
all: $(OUTDATED)
install: install-outdated
uninstall: uninstall-outdated
install-outdated: $(OUTDATED)
	$(MKDIR_P) '$(DESTDIR)$(pkglibdir)' && $(INSTALL_SHLIB) $< '$(DESTDIR)$(pkglibdir)'
uninstall-outdated:
	rm -f '$(DESTDIR)$(pkglibdir)/irt.so'
.PHONY: install-outdated uninstall-outdated
endif

# new_family has a table of families of its own.
objects_for = $(filter-out $(if $(filter new_family,$(1)),%/items/families.o),$(CORE_OBJECTS))

build/test/core/%: test/core/%.c $(CORE_OBJECTS)
	@mkdir -p $(@D)
	$(CC) $(CORE_CFLAGS) -MMD -MP -o $@ $< $(call objects_for,$*) $(CORE_LIBS)

build/test/libpq/%: test/libpq/%.c build/pg.flags
	@mkdir -p $(@D)
	$(CC) $(CORE_CFLAGS) -I$(includedir) -MMD -MP -o $@ $< -L$(libdir) -Wl,-rpath,$(libdir) -lpq -lm

-include $(OBJS:.o=.d) $(wildcard build/test/*/*.d)

# ---- Releasing

dist:
	@mkdir -p build
	git archive --prefix=irt-$(IRT_VERSION)/ --output=build/irt-$(IRT_VERSION).zip HEAD

deb: packages
	@scripts/build-deb $(IRT_VERSION)

# ---- Running. What follows `packages` runs in a new make, which sees what was just installed.

SUITES = core sql calibration libpq clients storage shards update docs browser reference

packages:
	@scripts/install-packages

demo: packages
	@scripts/with-server psql -X -q -v ON_ERROR_STOP=1 -f scripts/demo.sql

psql: packages
	@scripts/with-server psql

test: packages
	@scripts/with-server scripts/run-tests $(SUITES)

calibration: packages
	@CALIBRATION=full VERBOSE=1 scripts/with-server scripts/run-tests calibration

bench: packages
	@bench/run $(WORKLOAD)

test-core test-shards test-install test-update test-upgrade: test-%:
	@scripts/run-tests $*

test-sql test-calibration test-libpq test-clients test-storage test-docs test-browser test-reference: test-%:
	@scripts/with-server scripts/run-tests $*

ifdef PGXS
installcheck:
	@scripts/run-tests sql
endif

# ---- Other platforms. TESTS='name ...' picks other tests of the core than these.

CORE_TESTS = $(basename $(notdir $(wildcard test/core/*.c)))
# qemu takes about 30 times as long, which would be minutes for each of these.
QUICK_TESTS = $(filter-out adaptive assemble integration parameter_map recovery score,$(CORE_TESTS))

test-arm64 test-clang: test-%:
	@TESTS='$(or $(TESTS),$(QUICK_TESTS))' scripts/test-platform $*

test-musl:
	@scripts/test-platform musl

.PHONY: test-arm64 test-clang test-musl

# ---- Sanitizers and fuzzing. Each build has a tree of its own under build/.

FUZZ_SECONDS = 600
# The replications of `recovery` would take many minutes, on paths that `threads` covers.
SANITIZED_TESTS = $(filter-out recovery,$(CORE_TESTS))

sanitizer-packages:
	@scripts/install-packages clang libclang-rt-dev llvm

sanitize: sanitizer-packages
	@TESTS='$(SANITIZED_TESTS)' scripts/sanitize address scripts/run-tests core
	@TESTS=threads scripts/sanitize thread scripts/run-tests core
	@scripts/sanitize address scripts/with-server test/fuzz/run 0

sanitize-sql: sanitizer-packages
	@scripts/sanitize address scripts/with-server scripts/run-tests sql

fuzz: sanitizer-packages
	@scripts/sanitize address scripts/with-server test/fuzz/run $(FUZZ_SECONDS) $(HARNESSES)

.PHONY: sanitizer-packages sanitize sanitize-sql fuzz

lint:
	@scripts/lint $(FILES)

.PHONY: FORCE dist deb test-install test-upgrade packages demo psql test calibration bench lint $(SUITES:%=test-%)
