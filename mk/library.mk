# libtilecast, shared and static; libtilecast-server; and the examples that use them.

OBJCOPY ?= objcopy
SONAME := libtilecast.so.0
SHARED_LIBRARY := $(BUILD)/libtilecast.so.$(VERSION)
STATIC_LIBRARY := $(BUILD)/libtilecast.a
SERVER_SONAME := libtilecast-server.so.0
SERVER_LIBRARY := $(BUILD)/libtilecast-server.so.$(VERSION)
SERVER_OBJECTS = $(filter-out %/main.o,$(APP_OBJECTS)) $(CORE_OBJECTS) $(GPU_OBJECTS)
SERVER_LINK = $(LINK) -shared -Wl,-soname,$(SERVER_SONAME),--exclude-libs,ALL,--gc-sections,--as-needed,-z,defs

.PHONY: library install-library uninstall-library examples test-library
all: library
library: $(SHARED_LIBRARY) $(STATIC_LIBRARY) $(SERVER_LIBRARY)

$(SHARED_LIBRARY): $(CORE_OBJECTS) $(GPU_OBJECTS) $(OBJECT_LIST)
	$(call announce,link) $(LINK) -shared -Wl,-soname,$(SONAME),--exclude-libs,ALL,-z,defs -o $@ \
	    $(filter %.o,$^) $(LIBRARY_LIBS)
	@ln -sf $(@F) $(BUILD)/$(SONAME)

$(SERVER_LIBRARY): $(SERVER_OBJECTS) $(OBJECT_LIST)
	$(call announce,link) $(SERVER_LINK) -o $@ $(filter %.o,$^) $(PROGRAM_LIBS)
	@ln -sf $(@F) $(BUILD)/$(SERVER_SONAME)

# One object, in which only the public names are global.
$(STATIC_LIBRARY): $(CORE_OBJECTS) $(GPU_OBJECTS) $(OBJECT_LIST)
	$(call announce,link) $(CC) -r -nostdlib -Wl,--force-group-allocation -o $(@:.a=.o) $(filter %.o,$^)
	@$(OBJCOPY) --wildcard --keep-global-symbol='tilecast_*' $(@:.a=.o)
	@rm -f $@ && $(AR) rcs $@ $(@:.a=.o)

install_pc = sed -e 's|@LIBDIR@|$(LIBDIR)|; s|@INCLUDEDIR@|$(INCLUDEDIR)|; s|@VERSION@|$(VERSION)|' \
    -e 's|@NAME@|$(1)|; s|@PRIVATE_LIBS@|$(2)|' lib/tilecast.pc.in | \
    install -D -m 644 /dev/stdin '$(DESTDIR)$(LIBDIR)/pkgconfig/$(1).pc'
install-library: library
	install -D -m 644 -t '$(DESTDIR)$(INCLUDEDIR)' lib/tilecast.h lib/tilecast_server.h
	install -D -m 644 -t '$(DESTDIR)$(LIBDIR)' $(SHARED_LIBRARY) $(STATIC_LIBRARY) $(SERVER_LIBRARY)
	ln -sf $(notdir $(SHARED_LIBRARY)) '$(DESTDIR)$(LIBDIR)/$(SONAME)'
	ln -sf $(SONAME) '$(DESTDIR)$(LIBDIR)/libtilecast.so'
	ln -sf $(notdir $(SERVER_LIBRARY)) '$(DESTDIR)$(LIBDIR)/$(SERVER_SONAME)'
	ln -sf $(SERVER_SONAME) '$(DESTDIR)$(LIBDIR)/libtilecast-server.so'
	$(call install_pc,tilecast,$(strip $(LIBRARY_LIBS)) -lpthread)
	$(call install_pc,tilecast-server,)

uninstall-library:
	rm -f '$(DESTDIR)$(INCLUDEDIR)/tilecast.h' '$(DESTDIR)$(INCLUDEDIR)/tilecast_server.h' \
	    $(foreach file,$(notdir $(SHARED_LIBRARY) $(SERVER_LIBRARY)) $(SONAME) $(SERVER_SONAME) libtilecast.so \
	    libtilecast-server.so libtilecast.a pkgconfig/tilecast.pc pkgconfig/tilecast-server.pc,'$(DESTDIR)$(LIBDIR)/$(file)')

EXAMPLES := $(addprefix $(BUILD)/examples/,cpu $(if $(GPU_SOURCES),cuda opengl))
OPENGL_LIBS := -lEGL -lOpenGL

$(BUILD)/examples/%.o: CPPFLAGS += -Ilib -isystem $(CUDA_ROOT)/include
$(BUILD)/examples/cuda.o: COMPILE_CUDA += -Ilib
$(BUILD)/examples/opengl: $(BUILD)/examples/opengl_scene.o
$(BUILD)/examples/opengl: EXAMPLE_LIBS = $(OPENGL_LIBS) $(CUDA_LIBS)
$(BUILD)/examples/cuda: EXAMPLE_LIBS = $(CUDA_LIBS)

examples: $(EXAMPLES)
$(EXAMPLES): %: %.o $(SERVER_LIBRARY)
	$(call announce,link) $(LINK) -o $@ $^ -Wl,-rpath,'$$ORIGIN/..' $(EXAMPLE_LIBS)

test-library: library $(BUILD)/tilecast
	+@MAKE='$(MAKE)' tests/library/installed.sh $(BUILD)
