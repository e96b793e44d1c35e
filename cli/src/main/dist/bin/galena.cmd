@echo off
rem Runs Galena. JAVA_HOME chooses Java; GALENA_OPTS adds JVM options, such as -Xmx4g. See docs\install.md.
rem No variable is expanded inside parentheses, where a path such as "Program Files (x86)" would end the block.
setlocal EnableExtensions DisableDelayedExpansion

for %%F in ("%~dp0..\lib") do set "galena_lib=%%~fF"
if not exist "%galena_lib%\jvm.options" goto no_lib

set "galena_java="
for %%F in (java.exe) do set "galena_java=%%~$PATH:F"
if not defined JAVA_HOME goto check_java
set "galena_java=%JAVA_HOME:"=%"
set "galena_java=%galena_java%\bin\java.exe"
:check_java
if not exist "%galena_java%" goto no_java
set galena_run="%galena_java%" "@%galena_lib%\jvm.options" -cp "%galena_lib%\*"

rem An archive of the classes that commands load shortens their start. It serves only the Java and the jars that it
rem was made from, so it is named after their times and sizes. An empty one records that this Java makes none.
if not defined GALENA_CACHE set "GALENA_CACHE=%LOCALAPPDATA%\galena"
for %%F in ("%galena_java%") do set "galena_stamp=%%~tF-%%~zF"
for %%F in ("%galena_lib%\galena-cli-*.jar") do set "galena_stamp=%galena_stamp%-%%~tF-%%~zF"
set "galena_stamp=%galena_stamp:/=%"
set "galena_stamp=%galena_stamp::=%"
set "galena_archive=%GALENA_CACHE%\classes-%galena_stamp: =%.jsa"
if exist "%galena_archive%" goto run

rem Java before 17 does not know one of the options.
%galena_run% -version >nul 2>&1 || goto no_java
set "galena_work=%GALENA_CACHE%\work-%RANDOM%%RANDOM%"
mkdir "%galena_work%" 2>nul || goto run
%galena_run% "-XX:DumpLoadedClassList=%galena_work%\classes" dev.galena.cli.ClassArchiveWarmup "%galena_work%\project" <nul >nul 2>&1
%galena_run% -Xshare:dump "-XX:SharedClassListFile=%galena_work%\classes" "-XX:SharedArchiveFile=%galena_work%\classes.jsa" <nul >nul 2>&1 && move /y "%galena_work%\classes.jsa" "%galena_archive%" >nul 2>&1
if not exist "%galena_archive%" type nul >"%galena_archive%"
rmdir /s /q "%galena_work%" 2>nul

:run
set galena_sharing=-Xshare:auto
for %%F in ("%galena_archive%") do if exist "%%~F" if %%~zF gtr 0 set galena_sharing="-XX:SharedArchiveFile=%%~F"
for %%F in ("%~dp0..\plugins") do set "galena_plugin_path=%%~fF;%GALENA_PLUGINS%;"
%galena_run% %galena_sharing% "-Dgalena.plugins=%galena_plugin_path%" %GALENA_OPTS% dev.galena.cli.Main %*
exit /b %ERRORLEVEL%

:no_lib
>&2 echo galena: "%galena_lib%" is missing. Keep bin and lib together, and put bin on the PATH.
exit /b 1

:no_java
>&2 echo galena: Cannot find Java 17 or later. Install it, or set JAVA_HOME to it.
exit /b 1
