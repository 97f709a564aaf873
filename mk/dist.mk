# `make dist` and `make wheel`: a program that needs nothing but glibc. `make test-dist` tries both
# in a bare Debian, which takes root or sudo. `make desktop` runs the first in a container.

DIST := $(BUILD)/dist
DIST_NAME := tilecast-$(VERSION)-linux-$(shell uname -m)
DIST_TREE := $(DIST)/$(DIST_NAME)
GLIBC_PARTS := m pthread dl rt
# GnuTLS, which libmicrohttpd and the control socket use, is loaded on demand.
LINKED_IN = microhttpd $(filter-out $(GLIBC_PARTS),$(patsubst -l%,%,$(sort $(shell $(PKG_CONFIG) \
    --static --libs-only-l $(filter-out libmicrohttpd gnutls,$(PROGRAM_MODULES)) 2>/dev/null))))
DIST_OBJECTS = $(APP_OBJECTS) $(CORE_OBJECTS) $(GPU_OBJECTS) $(DIST)/tls_on_demand.o

.PHONY: dist wheel test-dist desktop
dist: packages-dist
	+@$(MAKE) $(PARALLEL) $(BUILD)/$(DIST_NAME).tar.gz
wheel: dist
	+@$(MAKE) $(DIST)/libtilecast-server.so
	@rm -f $(BUILD)/tilecast-*.whl
	@$(PYTHON) -B clients/python/build_backend.py $(DIST_TREE) $(DIST)/libtilecast-server.so $(BUILD)
test-dist: packages-test-dist wheel $(BUILD)/conda/wheel/made
	@PATH=$$PATH:$(abspath $(BUILD))/conda/wheel/bin tests/dist/bare.sh $(BUILD)

CONTAINER_ENGINE ?= $(firstword $(shell command -v podman; command -v docker))
DESKTOP_PORT ?= 8080
# The recipe takes any tarball that it finds, so it is given a folder with only this version's.
desktop:
	$(if $(CONTAINER_ENGINE),,$(error make desktop needs podman or docker: sudo apt-get install podman))
	+@$(MAKE) dist
	@rm -rf $(DIST)/context && mkdir $(DIST)/context && cp $(BUILD)/$(DIST_NAME).tar.gz $(DIST)/context
	$(CONTAINER_ENGINE) build -f examples/agent/Containerfile --target desktop -t tilecast-desktop $(DIST)/context
	$(CONTAINER_ENGINE) run --rm -p 127.0.0.1:$(DESKTOP_PORT):8080 -e PORT=$(DESKTOP_PORT) --shm-size 1g \
	    --security-opt no-new-privileges -v tilecast-home:/home/user tilecast-desktop

$(DIST)/archives/lib%.a:
	@scripts/static-archive $(@D) $*

$(DIST)/tls_on_demand.o: packaging/tls_on_demand.c base/on_demand.h $(DIST)/archives/libmicrohttpd.a
	$(call announce,cc) $(COMPILE) -c -o $@ $< "-DGNUTLS_FUNCTIONS(X)=$$(nm -u $(lastword $(filter %.a,$^)) 2>/dev/null | \
	    grep -o 'gnutls_.*' | grep -v '_global_\|_malloc' | sort -u | sed 's/.*/X(&)/' | xargs)"

$(DIST)/tilecast: $(DIST_OBJECTS) $(LINKED_IN:%=$(DIST)/archives/lib%.a) $(OBJECT_LIST)
	$(call announce,link) $(LINK) -s -static-libgcc -Wl,--gc-sections,--as-needed -o $@ $(filter %.o,$^) \
	    -Wl,--start-group $(filter %.a,$^) -Wl,--end-group $(CUDA_LIBS) -lm -lresolv

$(DIST)/libtilecast-server.so: $(filter-out %/main.o,$(DIST_OBJECTS)) $(BUILD)/packaging/pie_streams.o \
    $(LINKED_IN:%=$(DIST)/archives/lib%.a) $(OBJECT_LIST)
	$(call announce,link) $(SERVER_LINK) -s -static-libgcc -Wl,--wrap=stdin,--wrap=stderr -o $@ $(filter %.o,$^) \
	    -Wl,--start-group $(filter %.a,$^) -Wl,--end-group $(CUDA_LIBS) -lm -lresolv

$(BUILD)/$(DIST_NAME).tar.gz: $(DIST)/tilecast $(GENERATED) $(wildcard docs/* conf/*) README.md
	@rm -rf $(DIST_TREE)
	@$(MAKE) --silent install-program PREFIX= DESTDIR=$(DIST_TREE)
	@rm -r $(DIST_TREE)/share/systemd
	@install $< $(DIST_TREE)/bin/tilecast
	@scripts/gather-licences $(DIST_TREE)/licences '$(if $(GPU_SOURCES),$(CUDA_ROOT))' $(LINKED_IN)
	@tar -C $(DIST) --owner=0 --group=0 --sort=name -czf $@ $(DIST_NAME)
	@echo "Made $@, for glibc $$(scripts/glibc-needed $<) and later."
