# The firmware's algorithms: `make firmware BACKEND=libtomcrypt` links the reference in place of the
# tuned ones. Both back ends keep their objects in the same folder.

BACKEND := tuned
ifneq ($(words $(BACKEND)) $(filter $(BACKENDS),$(BACKEND)),1 $(BACKEND))
$(error BACKEND is '$(BACKEND)', which is not one of: $(BACKENDS))
endif

FIRMWARE_OBJECTS += $(patsubst %,$(FIRMWARE_OBJ)/%.o, \
    $(basename $(call algorithm-sources,$(BACKEND),m7)))

# Only the tuned ChaCha20-Poly1305 can work ahead.
BACKEND_MODES := $(if $(filter tuned,$(BACKEND)), \
    --backend chacha20-poly1305=frl_mode_chacha20_poly1305_ahead)

$(FIRMWARE_OBJ)/%.o: %.S $(FIRMWARE_RULES)
	$(call firmware_compile,$(WARNINGS))

# LibTomCrypt's ECDH needs 5.2 KB of heap and 4.4 KB of stack, and the tuned one 1.6 KB of stack.
BACKEND_SIZED := $(addprefix $(FIRMWARE_OBJ)/firmware/app/,heap.o tasks.o)
$(BACKEND_SIZED): $(FIRMWARE_BUILD)/backend
$(BACKEND_SIZED): FIRMWARE_CPPFLAGS += -DFRL_LIBTOMCRYPT_ECDH=$(if $(filter tuned,$(BACKEND)),0,1)

# The file is rewritten, and the images are linked again, only when the back end has changed.
$(FIRMWARE_BUILD)/backend: FORCE
	mkdir -p $(@D)
	echo $(BACKEND) | cmp -s - $@ || echo $(BACKEND) >$@
