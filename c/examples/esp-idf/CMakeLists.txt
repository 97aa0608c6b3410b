# idf.py set-target esp32c6 && idf.py flash
cmake_minimum_required(VERSION 3.16)
include("$ENV{IDF_PATH}/tools/cmake/project.cmake")
project(turntable)
