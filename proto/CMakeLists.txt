add_library(proto OBJECT base/printable.c base/reason.c frame.c passed_fds.c problem.c
                         problem_wire.c publishing.c ring.c shared_memory.c sized_struct.c words.c)
target_protobuf(proto gemmd)
target_link_libraries(proto PUBLIC PkgConfig::PROTOBUF_C)

# The same objects, for programs: they take only those that they need.
add_library(proto_archive STATIC)
target_link_libraries(proto_archive PUBLIC proto)

# Apart from the rest, so that the client library does not need libyaml.
add_library(tuning_table STATIC files/tuning_table.c files/yaml_reader.c)
target_link_libraries(tuning_table PUBLIC proto_archive PkgConfig::YAML m)
