"Converts between integers and Roman numerals."
module Roman

export roman, arabic

const SYMBOLS = (
    1000 => "M", 900 => "CM", 500 => "D", 400 => "CD",
    100 => "C", 90 => "XC", 50 => "L", 40 => "XL",
    10 => "X", 9 => "IX", 5 => "V", 4 => "IV", 1 => "I",
)
const LARGEST = 3999

"""
    roman(n)

The numeral of `n`, which is from 1 to $LARGEST.
"""
function roman(n::Integer)::String
    1 <= n <= LARGEST || throw(DomainError(n, "Roman numerals run from 1 to $LARGEST"))
    numeral = IOBuffer()
    for (value, symbol) in SYMBOLS
        count, n = divrem(n, value)
        print(numeral, symbol^count)
    end
    return String(take!(numeral))
end

"""
    arabic(numeral)

The value of a numeral in standard form, in upper or lower case.
"""
function arabic(numeral::AbstractString)::Int
    rest = uppercase(numeral)
    total = 0
    for (value, symbol) in SYMBOLS
        while startswith(rest, symbol)
            total += value
            rest = rest[length(symbol)+1:end]
        end
    end
    # Writing the total out again rejects leftovers and forms such as IIII.
    if !(1 <= total <= LARGEST && roman(total) == uppercase(numeral))
        throw(ArgumentError("$(repr(numeral)) is not a Roman numeral"))
    end
    return total
end

end
