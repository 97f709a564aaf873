# libtilecast, shared and static, and the examples that use it.

OBJCOPY ?= objcopy
SONAME := libtilecast.so.0
SHARED_LIBRARY := $(BUILD)/libtilecast.so.$(VERSION)
STATIC_LIBRARY := $(BUILD)/libtilecast.a

.PHONY: library install-library uninstall-library examples test-library
all: library
library: $(SHARED_LIBRARY) $(STATIC_LIBRARY)

$(SHARED_LIBRARY): $(CORE_OBJECTS) $(GPU_OBJECTS) $(OBJECT_LIST)
	$(call announce,link) $(LINK) -shared -Wl,-soname,$(SONAME),--exclude-libs,ALL,-z,defs -o $@ \
	    $(filter %.o,$^) $(LIBRARY_LIBS)
	@ln -sf $(@F) $(BUILD)/$(SONAME)

# One object, in which only the public names are global.
$(STATIC_LIBRARY): $(CORE_OBJECTS) $(GPU_OBJECTS) $(OBJECT_LIST)
	$(call announce,link) $(CC) -r -nostdlib -Wl,--force-group-allocation -o $(@:.a=.o) $(filter %.o,$^)
	@$(OBJCOPY) --wildcard --keep-global-symbol='tilecast_*' $(@:.a=.o)
	@rm -f $@ && $(AR) rcs $@ $(@:.a=.o)

install-library: library
	install -D -m 644 -t '$(DESTDIR)$(INCLUDEDIR)' lib/tilecast.h
	install -D -m 644 -t '$(DESTDIR)$(LIBDIR)' $(SHARED_LIBRARY) $(STATIC_LIBRARY)
	ln -sf $(notdir $(SHARED_LIBRARY)) '$(DESTDIR)$(LIBDIR)/$(SONAME)'
	ln -sf $(SONAME) '$(DESTDIR)$(LIBDIR)/libtilecast.so'
	sed -e 's|@LIBDIR@|$(LIBDIR)|; s|@INCLUDEDIR@|$(INCLUDEDIR)|; s|@VERSION@|$(VERSION)|' \
	    -e 's|@PRIVATE_LIBS@|$(strip $(LIBRARY_LIBS)) -lpthread|' lib/tilecast.pc.in | \
	    install -D -m 644 /dev/stdin '$(DESTDIR)$(LIBDIR)/pkgconfig/tilecast.pc'

uninstall-library:
	rm -f '$(DESTDIR)$(INCLUDEDIR)/tilecast.h' $(foreach file,$(notdir $(SHARED_LIBRARY)) $(SONAME) \
	    libtilecast.so libtilecast.a pkgconfig/tilecast.pc,'$(DESTDIR)$(LIBDIR)/$(file)')

EXAMPLES := $(addprefix $(BUILD)/examples/,cpu $(if $(GPU_SOURCES),cuda opengl))
OPENGL_LIBS := -lEGL -lOpenGL

$(BUILD)/examples/%.o: CPPFLAGS += -Ilib -isystem $(CUDA_ROOT)/include
$(BUILD)/examples/cuda.o: COMPILE_CUDA += -Ilib
$(BUILD)/examples/opengl: $(BUILD)/examples/opengl_scene.o
$(BUILD)/examples/opengl: EXAMPLE_LIBS = $(OPENGL_LIBS) $(CUDA_LIBS)
$(BUILD)/examples/cuda: EXAMPLE_LIBS = $(CUDA_LIBS)

examples: $(EXAMPLES)
$(EXAMPLES): %: %.o $(SHARED_LIBRARY)
	$(call announce,link) $(LINK) -o $@ $^ -Wl,-rpath,'$$ORIGIN/..' $(EXAMPLE_LIBS)

test-library: library $(BUILD)/tilecast
	+@MAKE='$(MAKE)' tests/library/installed.sh $(BUILD)
