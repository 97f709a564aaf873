# Generates the code of the Wayland protocols. protocols/README.md says where they come from.
#   WLR_PROTOCOLS=FOLDER  has unstable/wlr-screencopy-unstable-v1.xml, if it is in no usual place

WLR_PROTOCOLS ?= $(firstword $(wildcard /usr/share/wlr-protocols \
    /usr/share/cargo/registry/wayland-protocols*/wlr-protocols))
data_folder = $(shell $(PKG_CONFIG) --variable=pkgdatadir $(1) 2>/dev/null)
PROTOCOL_FILES := $(wildcard protocols/*.xml) $(call data_folder,wayland-scanner)/wayland.xml \
    $(call data_folder,wayland-protocols)/unstable/xdg-output/xdg-output-unstable-v1.xml \
    $(patsubst %,$(WLR_PROTOCOLS)/unstable/wlr-%-unstable-v1.xml,screencopy virtual-pointer \
        data-control foreign-toplevel-management)
PROTOCOL_STEMS := $(patsubst %.xml,$(BUILD)/generated/protocols/%,$(notdir $(PROTOCOL_FILES)))
PROTOCOL_HEADERS := $(PROTOCOL_STEMS:=.h)

SOURCE_FLAGS += -isystem $(BUILD)/generated
$(APP_OBJECTS): | $(PROTOCOL_HEADERS)
# Those of the core protocol too, since libwayland is loaded only when it is needed.
APP_OBJECTS += $(PROTOCOL_STEMS:=.o)
$(BUILD)/tilecast: $(PROTOCOL_STEMS:=.o)

# Scanners before 1.24 warn of the attribute "frozen".
$(BUILD)/generated/protocols/%.h $(BUILD)/generated/protocols/%.c: mk/protocols.mk | program-modules
	@mkdir -p $(@D)
	@xml='$(filter %/$*.xml,$(PROTOCOL_FILES))'; \
	    [ -f "$$xml" ] || { echo "There is no $*.xml. Try: make packages-build" >&2; exit 1; }; \
	    sed 's/ frozen="true"//' "$$xml" > $(@D)/$*.xml
	@wayland-scanner client-header $(@D)/$*.xml $(@D)/$*.h
	@wayland-scanner private-code $(@D)/$*.xml $(@D)/$*.c

$(BUILD)/generated/protocols/%.o: $(BUILD)/generated/protocols/%.c
	@$(COMPILE) -c -o $@ $<
